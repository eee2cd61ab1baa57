"""Each backbone of the chickpea recipe, from its ImageNet weights to a verdict.

python -m benchmarks.backbones [WORK]

A portrait that comes with Matplotlib checks the weights: it should be class 652, "military
uniform". Then both forms of the recipe train for one epoch on a tiny simulated trial, which shows
that they work and nothing about how well. WORK keeps the bundles.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from matplotlib.cbook import get_sample_data

from edge.simulator.recording import write_recording
from training.backbones import BACKBONES
from training.evaluation.inference import run_bundle
from training.fit import write_bundle
from training.loading import load_dataset
from training.recipe import Job, train_bundles
from training.split import split_samples

TINY = {"views": "1", "epochs": "1"}
# The side that each was trained at, and the dense layers that follow its convolutions.
IMAGENET = {
    "mobilenet": (224, ["classifier"]),
    "vgg16": (224, ["pre_logits.fc1", "pre_logits.fc2", "head.fc"]),
    "inception": (299, ["fc"]),
}


def imagenet_class(name: str) -> int:
    side, dense = IMAGENET[name]
    portrait = cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False))[:512, :, ::-1]
    picture = cv2.resize(portrait, (side, side), interpolation=cv2.INTER_AREA)
    maps = np.asarray(BACKBONES[name].build(side, side)(picture[np.newaxis]))[0]
    x = maps.transpose(2, 0, 1).ravel() if name == "vgg16" else maps.mean(axis=(0, 1))
    with BACKBONES[name].open_weights() as file:
        for layer in dense:
            weights, bias = file.get_tensor(f"{layer}.weight"), file.get_tensor(f"{layer}.bias")
            x = weights.reshape(len(bias), -1) @ np.maximum(x, 0) + bias
    return int(x.argmax())


def main(work: Path) -> None:
    if not (work / "trial").exists():
        write_recording(work / "trial", plants=12, days=3, seed=1, onset=1)
    dataset = load_dataset([work / "trial"], work)
    split = split_samples(dataset.samples, seed=0)
    for name, backbone in BACKBONES.items():
        print(f"{name}: the portrait is ImageNet class {imagenet_class(name)}", flush=True)
        side = backbone.smallest_side
        for net in "lstm", "cnn":
            options = {"net": net, "backbone": name, "size": f"{side}x{side}", **TINY}
            folder = work / f"{name}-{net}"
            job = Job("chickpea", dataset, split.train, split.validation, 0, folder, options)
            bundle, twin = train_bundles(job)
            write_bundle(folder / "bundle", bundle)
            int8, unquantised = (
                [ballot.shares[net] for ballot in run_bundle(each, dataset, split.train).values()]
                for each in (bundle, twin)
            )
            print(
                f"{name} {net}: {sum(map(len, bundle.files.values())) / 1e6:.1f} MB; int8 shares "
                f"are within {np.abs(np.subtract(int8, unquantised)).max():.3f} of float",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
