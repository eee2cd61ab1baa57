"""Stands in for cv2.VideoCapture on V4L2, with a queue of stale frames and shutter freezes."""

import cv2
import numpy as np

LEPTON = {"fourcc": "Y16 ", "size": (160, 120), "scale": 100, "usb": "1e4e:0100"}
LEPTON_TELEMETRY = LEPTON | {"extra_rows": 2}
P2PRO = {"fourcc": "YUYV", "size": (256, 192), "scale": 64, "usb": "0bda:5830", "preview": True}
PLAIN_Y16 = {"fourcc": "Y16 ", "size": (320, 256), "scale": 25, "usb": "09cb:4007"}
WEBCAM = {"fourcc": "MJPG", "size": (320, 240), "usb": "046d:0825"}


class VideoDevice:
    def __init__(self, world, model, folder, monkeypatch):
        self.world, self.model = world, model
        self.plugged, self.in_use = True, False
        self.controls, self.lacks = {}, set()
        self.junk_frames = 12
        self.shutter_in, self.frozen_frames, self.level = None, 0, 0.0
        self._queue, self._last = [], None
        monkeypatch.setattr(cv2, "VideoCapture", self._open)
        monkeypatch.setattr("edge.hardware.video.VIDEO_CLASS", folder / "video4linux")
        # The Pi's own codec comes first, and the camera has a metadata node before its capture one.
        self._list(folder, "video0", 0, None)
        self._list(folder, "video10", 1, model["usb"])
        self._list(folder, "video9", 0, model["usb"])

    def _list(self, folder, name, index, usb):
        interface = folder / ("usb" if usb else "platform") / "1.0"
        node = folder / "video4linux" / name
        interface.mkdir(parents=True, exist_ok=True)
        node.mkdir(parents=True)
        (node / "device").symlink_to(interface)
        (node / "index").write_text(f"{index}\n")
        for file, value in zip(("idVendor", "idProduct"), (usb or "").split(":"), strict=False):
            if usb:
                (interface.parent / file).write_text(f"{value}\n")

    def unplug(self):
        self.plugged = False

    def _open(self, device, backend):
        self.in_use = self.plugged and (device, backend) == ("/dev/video9", cv2.CAP_V4L2)
        return self

    def isOpened(self):
        return self.in_use

    def release(self):
        self.in_use = False

    def set(self, control, value):
        if control in self.lacks or control == cv2.CAP_PROP_BUFFERSIZE:
            return False
        if control in (cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            self.controls[cv2.CAP_PROP_CONVERT_RGB] = 1
        self.controls[control] = value
        return True

    def get(self, control):
        return float(self.controls.get(control, -1))

    def grab(self):
        return self.read()[0]

    def read(self):
        if not self.plugged:
            return False, None
        while len(self._queue) < 5:
            self._queue.append(self._expose())
        return True, self._queue.pop(0)

    def _expose(self):
        width, height = self.model["size"]
        wanted = cv2.VideoWriter.fourcc(*self.model["fourcc"]), width
        chosen = self.get(cv2.CAP_PROP_FOURCC), self.get(cv2.CAP_PROP_FRAME_WIDTH)
        if "scale" not in self.model or self.get(cv2.CAP_PROP_CONVERT_RGB) or chosen != wanted:
            return self.world.bgr(width, height)
        counts = self._counts(width, height)
        if self.model.get("preview"):
            both = np.vstack([np.full_like(counts, 0x8080), counts])
            return both.view(np.uint8).reshape(2 * height, width, 2)
        telemetry = self.world.random.integers(0, 65535, (self.model.get("extra_rows", 0), width))
        return np.vstack([counts, telemetry.astype("<u2")]).view(np.uint8).reshape(1, -1)

    def _counts(self, width, height):
        if self.junk_frames:
            self.junk_frames -= 1
            return np.full((height, width), 0x8000 + self.junk_frames, "<u2")
        if self.shutter_in is not None:
            self.shutter_in -= 1
            if self.shutter_in < 0:  # the shutter takes the drift away
                self.shutter_in, self.frozen_frames, self.level = None, 9, 0.0
        if self.frozen_frames:
            self.frozen_frames -= 1
        else:
            kelvin = self.world.noisy_celsius(width, height) + 273.15 + self.level
            self._last = (kelvin * self.model["scale"]).round().astype("<u2")
        return self._last
