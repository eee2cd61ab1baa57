"""A stand-in for picamera2. test_picamera_fake.py holds it to the real signatures.

It has a folder of its own so that a child process can find it through PYTHONPATH, and there it
takes its failure from the file named by FAKE_PICAMERA2_FAILURE. It sees the .npy file named by
FAKE_PICAMERA2_PICTURE, if there is one.
"""

import concurrent.futures
import os
import time
from pathlib import Path

import numpy as np

from tests.hardware.emulators.world import World

LAG = 4  # frames from setting a control to its effect
LINE_US = 13


def _suffer(moment):
    file = os.environ.get("FAKE_PICAMERA2_FAILURE")
    failure = Path(file).read_text() if file else ""
    if f"hang in {moment}" in failure:
        time.sleep(600)
    if f"crash in {moment}" in failure:
        os._exit(139)
    if f"bug in {moment}" in failure:
        raise KeyError("SensorTimestamp")


class CompletedRequest:
    def __init__(self, camera, bgr, metadata):
        self._camera, self._bgr, self._metadata = camera, bgr, metadata

    def make_array(self, name):
        backwards = self._camera.config[name]["format"] == "BGR888"
        return np.ascontiguousarray(self._bgr[..., ::-1] if backwards else self._bgr)

    def get_metadata(self):
        return self._metadata

    def release(self):
        self._camera.unreleased = False


class Picamera2:
    world = World()
    plugged, in_use, has_lens, can_focus, memory = True, False, True, True, 40e6
    latest = None

    @classmethod
    def global_camera_info(cls):
        return [{"Model": "imx708", "Num": 0}] if cls.plugged else []

    def __init__(self, camera_num=0, verbose_console=None, tuning=None, allocator=None):
        _suffer("open")
        self.global_camera_info()[camera_num]
        if Picamera2.in_use:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        Picamera2.in_use, Picamera2.latest = True, self
        self.sensor_resolution = (4608, 2592)
        self.unreleased = self._started = False
        self.applied, self._pending, self._frames = {}, [], 0
        self._exposure, self._lens = 1000.0, 1.0
        self._queued = None

    @property
    def camera_controls(self):
        names = ["ExposureTime", "AnalogueGain", "ColourGains", "AwbMode"]
        names += ["AfMode", "LensPosition"] * self.has_lens
        whole = (0, 0, 4608, 2592)
        return dict.fromkeys(names, (0, 1, 0)) | {"ScalerCrop": ((0, 0, 64, 64), whole, whole)}

    def create_still_configuration(self, main={}):  # noqa: B006
        return {"main": {"format": "BGR888", "size": self.sensor_resolution} | main}

    def configure(self, camera_config=None):
        width, height = camera_config["main"]["size"]
        if 3 * width * height > self.memory:
            raise OSError(12, "Cannot allocate memory")
        self.config = camera_config

    def start(self, config=None, show_preview=False):
        self._started = True

    def set_controls(self, controls):
        if missing := controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {min(missing)} is not advertised by libcamera")
        self._pending.append((self._frames + LAG, dict(controls)))

    def autofocus_cycle(self, wait=None, signal_function=None):
        self.set_controls({"AfMode": 1})
        self._lens = 1.6 if self.can_focus else 1.0
        return self.can_focus

    def capture_metadata(self, wait=None, signal_function=None):
        return self._frame(wait)

    def capture_request(self, wait=None, signal_function=None, flush=None):
        _suffer("capture")
        metadata = self._frame(wait)
        earlier, self._queued = self._queued, self._expose(metadata)
        self.unreleased = True
        return CompletedRequest(
            self, self._queued if flush or earlier is None else earlier, metadata
        )

    def cancel_all_and_flush(self):
        pass

    def close(self):
        _suffer("close")
        Picamera2.in_use = False

    def _frame(self, wait):
        assert self._started
        if self.unreleased or not self.plugged:
            assert wait, "this call would wait for ever"
            raise concurrent.futures.TimeoutError
        self._frames += 1
        while self._pending and self._pending[0][0] <= self._frames:
            self.applied |= self._pending.pop(0)[1]
        automatic = self._exposure * (8000 / self.world.light / self._exposure) ** 0.4
        self._exposure = self.applied.get("ExposureTime") or automatic
        # Left alone, the white balance chases whatever is in view.
        free = (2.0, 1.6) if self.applied.get("AwbMode") == 5 else (2.6 + self.world.station, 2.2)
        metadata = {
            "ExposureTime": round(self._exposure / LINE_US) * LINE_US,
            "AnalogueGain": max(self.applied.get("AnalogueGain", 0), 1.12),
            "ColourGains": self.applied.get("ColourGains", free),
        }
        if self.applied.get("AfMode") == 0:
            self._lens = self.applied.get("LensPosition", self._lens)
        return metadata | ({"LensPosition": self._lens} if self.has_lens else {})

    def _expose(self, metadata):
        if picture := os.environ.get("FAKE_PICAMERA2_PICTURE"):
            buffer = np.load(picture, mmap_mode="r+")  # mapped, as a camera's is
            top = buffer[:8, :64]  # no live camera repeats itself
            top[:] = np.frombuffer(os.urandom(top.size), np.uint8).reshape(top.shape)
            return buffer
        red, blue = metadata["ColourGains"]
        light = self.world.light * metadata["ExposureTime"] / 8000
        gains = (light * np.array([blue / 1.6, 1, red / 2.0])) ** (1 / 2.2)
        return (self.world.bgr(*self.config["main"]["size"]) * gains).clip(0, 255).astype(np.uint8)
