"""The method of Levanon et al. 2020: a shallow net for each camera, and a P:Q vote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import keras
import numpy as np
from keras import layers
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.stress.models.manifest import Camera, Model, Picture
from edge.stress.models.paper_pictures import MaskedPhoto, MaskedThermal
from edge.stress.models.vote import winner
from edge.vision.interpreter import Network
from training.backbones import BACKBONES
from training.dataset import Sample
from training.export import to_float, to_int8
from training.loop import Schedule, train_network
from training.recipe import Job, Trained
from training.recipes import paper_inputs as inputs
from training.recipes.paper_inputs import Arrays, Augmentation, Count, Size

Inputs = Literal["single", "triplet", "both", "none"]
DAYS = {"single": 1, "triplet": 3}

# The paper gives no ranges: these are from a co-author's code. It keeps triplets nearly upright.
# Blending pixels would soften the mask's edge in training alone, and the nets learn from that edge.
AUGMENTATION = {
    "single": Augmentation(70, 0.2, mirror=True, upend=True, interpolation=cv2.INTER_NEAREST),
    "triplet": Augmentation(5, 0.05, upend=True, interpolation=cv2.INTER_NEAREST),
}
_MARGIN_C = 3.0  # beyond the trial's coolest and warmest canopy
_SMALLEST_SIDE = 16


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    # The last two stand in for the RGB net, as the pre-trained rivals of the paper's Table 1.
    net: Literal["pooled", "literal", "mobilenet", "inception"] = "pooled"
    rgb: Inputs = "single"
    thermal: Inputs = "triplet"
    augment: bool = True
    rgb_size: Size = "384x288"
    thermal_size: Size = "384x288"
    rgb_epochs: Count = 100
    thermal_epochs: Count = 1000
    patience: Count | None = None
    bfloat16: bool = False


@dataclass(frozen=True)
class _Voter:
    model: Model
    int8: bytes
    unquantised: bytes
    percent_right: int  # on the validation plants


def train(job: Job) -> Trained:
    settings = job.settings(Settings)
    voters = []
    for camera, picture in _pictures(job, settings).items():
        chosen = getattr(settings, camera)
        pictures = {} if chosen == "none" else inputs.draw_all(job, picture, camera)
        if all(inputs.parts_with(job, pictures)):
            kinds = [kind for kind in DAYS if chosen in (kind, "both")]
            voters += [_voter(job, settings, camera, kind, picture, pictures) for kind in kinds]
    if not voters:
        raise InputError("the banana recipe needs photos, or thermal frames in degrees, to be used")
    weights = vote_weights([voter.percent_right for voter in voters])
    return Trained(
        models=tuple(replace(v.model, weight=w) for v, w in zip(voters, weights, strict=True)),
        vote="hard",
        files={voter.model.files[0]: voter.int8 for voter in voters},
        float_files={voter.model.files[0]: voter.unquantised for voter in voters},
    )


def vote_weights(percents_right: Sequence[int]) -> list[int]:
    """P and Q: the models' accuracies as a ratio in its lowest terms, so 60 and 90 give 2 and 3."""
    percents = [max(1, percent) for percent in percents_right]
    return [percent // math.gcd(*percents) for percent in percents]


def _pictures(job: Job, settings: Settings) -> dict[Camera, Picture]:
    backbone = BACKBONES.get(settings.net)
    rgb_size = inputs.sides(
        settings.rgb_size, backbone.smallest_side if backbone else _SMALLEST_SIDE
    )
    thermal_size = inputs.sides(settings.thermal_size, _SMALLEST_SIDE)
    pictures: dict[Camera, Picture] = {"rgb": MaskedPhoto(*rgb_size)}
    if canopy := [c for sample in job.train if (c := sample.observation.canopy_c) is not None]:
        low, high = round(min(canopy) - _MARGIN_C, 1), round(max(canopy) + _MARGIN_C, 1)
        pictures["thermal"] = MaskedThermal(*thermal_size, low, high)
    return pictures


def _voter(
    job: Job, settings: Settings, camera: Camera, kind: str, picture: Picture, pictures: Arrays
) -> _Voter:
    name, days = f"{camera}_{kind}", DAYS[kind]
    train, validation = inputs.parts_with(job, pictures)

    def plain(sample: Sample, _: object = None) -> NDArray[Any]:
        return inputs.recent(job, pictures, sample, days)

    def augmented(sample: Sample, random: np.random.Generator) -> NDArray[Any]:
        return AUGMENTATION[kind].choose(random)(plain(sample))

    usual = [[plain(sample)] for sample in inputs.typical(train)]
    scale = 1 / math.sqrt(np.mean([np.square(each, dtype=np.float32).mean() for each in usual]))
    net = "pooled" if camera == "thermal" and settings.net in BACKBONES else settings.net

    def built(precision: str) -> keras.Model:
        keras.utils.set_random_seed(job.seed)
        return build(name, net, usual[0][0].shape, scale, len(job.dataset.classes), precision)

    if camera == "rgb":
        optimiser = keras.optimizers.Adam(1e-4 if net in BACKBONES else 1e-3)
        schedule = Schedule(settings.rgb_epochs, 24, settings.patience)
    else:
        optimiser = keras.optimizers.SGD(0.01, momentum=0.9)
        schedule = Schedule(settings.thermal_epochs, 32, settings.patience)
    learner = built("mixed_bfloat16" if settings.bfloat16 else "float32")
    learner.compile(optimiser, "sparse_categorical_crossentropy")
    train_set = inputs.examples(train, augmented if settings.augment else plain)
    val_set = inputs.examples(validation, plain)
    train_network(learner, train_set, val_set, schedule, job.folder / f"{name}.npz", job.seed)

    network = built("float32")  # the converter does not take bfloat16
    network.set_weights(learner.get_weights())
    int8, file = to_int8(network, usual), f"{name}.tflite"
    run, scored = Network(int8), [sample for sample in validation if sample.treated] or validation
    right = np.mean([winner(tuple(run(plain(sample))[0])) == sample.label for sample in scored])
    encoder, head = (file, None) if days == 1 else (None, file)
    model = Model(name=name, picture=picture, encoder=encoder, head=head, days=days)
    return _Voter(model, int8, to_float(network, usual), round(100 * float(right)))


def build(
    name: str, net: str, shape: tuple[int, ...], scale: float, classes: int, precision: str
) -> keras.Model:
    """`scale` brings the pixels to about unit size."""
    picture = keras.Input(shape)
    if net in BACKBONES:
        x = BACKBONES[net].pooled(picture)
    else:
        x = layers.Rescaling(scale)(picture)
        for maps in 32, 64:
            x = layers.Conv2D(maps, 3, padding="same", activation="relu", dtype=precision)(x)
            if net == "pooled":
                x = layers.Conv2D(maps, 3, activation="relu", dtype=precision)(x)
            x = layers.MaxPooling2D(dtype=precision)(x)
            if net == "pooled":
                x = layers.Dropout(0.25, dtype=precision)(x)
        x = (layers.GlobalAveragePooling2D if net == "pooled" else layers.Flatten)()(x)
    x = layers.Dense(64 if net == "literal" else 512, activation="relu")(x)
    shares = layers.Dense(classes, activation="softmax")(layers.Dropout(0.5)(x))
    return keras.Model(picture, shares, name=name)
