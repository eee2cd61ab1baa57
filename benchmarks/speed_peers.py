"""The scripts that benchmarks.speed measures against. Prints seconds per plant.

python -m benchmarks.speed_peers stock|careful|one-thread|floor FOLDER COUNT
python -m benchmarks.speed_peers nets

one-thread is the careful script with the interpreter left at its default; the others give it two.

The nets have the banana paper's shape, in its pooled form, with untrained weights: they are for
timing only, and are kept in the repository so that a Pi needs no TensorFlow.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from edge.vision.interpreter import Interpreter

NETS = Path(__file__).with_name("peer_nets")
SHAPES = {"rgb": (288, 384, 3), "thermal": (288, 3 * 384, 1)}


def write_nets():
    from training.export import to_int8
    from training.recipes.banana import build

    NETS.mkdir(exist_ok=True)
    for name, shape in SHAPES.items():
        sample = np.random.default_rng(0).random(shape, np.float32)
        net = build(name, "pooled", shape, 1.0, 4, "float32")
        (NETS / f"{name}.tflite").write_bytes(to_int8(net, [[sample]]))


def load(name, threads):
    net = Interpreter(model_path=str(NETS / f"{name}.tflite"), num_threads=threads)
    net.allocate_tensors()
    source, result = net.get_input_details()[0]["index"], net.get_output_details()[0]["index"]

    def predict(picture):
        net.set_tensor(source, (picture ^ 128).view(np.int8).reshape(1, *SHAPES[name]))
        net.invoke()
        return net.get_tensor(result).argmax()

    return predict


def script(flags, threads):
    from plantcv import plantcv as pcv

    rgb_net, thermal_net = load("rgb", threads), load("thermal", threads)
    earlier = {}

    def judge(path):
        photo = cv2.imread(str(path), flags)
        mask = pcv.fill(pcv.threshold.otsu(pcv.rgb2gray_lab(photo, "a"), "dark"), 50)
        plant = cv2.resize(pcv.apply_mask(photo, mask, "black"), (384, 288))
        frame = cv2.imread(str(path).replace("_rgb.jpg", "_thermal.png"), cv2.IMREAD_UNCHANGED)
        frame = cv2.convertScaleAbs(frame, alpha=0.1, beta=-250) & cv2.resize(mask, (384, 288))
        name = path.name.split("_")[0]
        earlier[name] = [*earlier.get(name, [frame] * 3)[1:], frame]
        return rgb_net(plant), thermal_net(np.hstack(earlier[name]))

    return judge


def main(kind, folder=None, count=None):
    if kind == "nets":
        return write_nets()
    if kind == "floor":
        cv2.setNumThreads(1)

        def judge(path):
            return cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_8)
    else:
        flags = cv2.IMREAD_COLOR if kind == "stock" else cv2.IMREAD_REDUCED_COLOR_8
        judge = script(flags, None if kind == "one-thread" else 2)
    photos = sorted(Path(folder).glob("*/*_rgb.jpg"))[: int(count)]
    judge(photos[0])
    start = time.perf_counter()
    for path in photos:
        judge(path)
    return print((time.perf_counter() - start) / len(photos))


if __name__ == "__main__":
    main(*sys.argv[1:])
