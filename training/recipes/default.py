"""Our recipe. For each camera, an encoder scores the picture and a head reads the last days."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, get_args

import keras
import numpy as np
from msgspec import Meta, Struct

from edge.core.errors import InputError
from edge.core.frames import Floats, Pixels
from edge.core.terminal import note
from edge.stress.models.manifest import Model
from edge.stress.models.pictures import Canopy, PhotoCrop, ThermalCrop
from edge.stress.models.tabular_features import Measures, PhotoMeasure, ThermalMeasure, measure
from training.dataset import Sample
from training.export import to_float, to_int8
from training.recipe import Job, Trained
from training.recipes.decomposition import decompose
from training.recipes.encoders import build_encoder, scores, train_encoder
from training.recipes.framing import Framing, choose_pictures
from training.recipes.heads import choose_tabular_features, train_head

MEMORY_DAYS = 14
TRIPLET = 3
EPOCHS = {PhotoCrop: 16, ThermalCrop: 5, Canopy: 80}
PHOTO_WIDTHS, THERMAL_WIDTHS = (16, 32, 48, 64, 64), (8, 16, 32)

Networks = dict[str, tuple[Any, list[list[Any]]]]  # by file name, with typical inputs


class Settings(Struct, forbid_unknown_fields=True):
    epochs: Annotated[int, Meta(ge=1)] | None = None  # of each of an encoder's two rounds


def train(job: Job) -> Trained:
    epochs = job.settings(Settings).epochs
    models = []
    networks: Networks = {}
    drawn, measures = _read_frames(job)
    for picture, pictures in drawn.items():
        if {sample.label for sample in pictures} != {sample.label for sample in measures}:
            camera = "thermal" if isinstance(picture, ThermalCrop) else "RGB"
            note(f"No {camera} model: some classes have no usable frame from that camera")
            continue
        keras.utils.set_random_seed(job.seed)
        model, own = _train_model(job, picture, pictures, measures, epochs)
        models.append(model)
        networks |= own
    if not models:
        raise InputError("neither camera has usable frames of every class")
    return Trained(
        tuple(models),
        "soft",
        files={name: to_int8(*network) for name, network in networks.items()},
        float_files={name: to_float(*network) for name, network in networks.items()},
    )


def _read_frames(job: Job) -> tuple[dict[Framing, dict[Sample, Pixels]], dict[Sample, Measures]]:
    drawn: dict[Framing, dict[Sample, Pixels]] = {each: {} for each in choose_pictures(job.train)}
    measures = {}
    for sample in job.train + job.validation:
        frames = sample.frames()
        measures[sample] = measure(sample.observation, frames)
        for picture, pictures in drawn.items():
            if (pixels := picture.draw(frames)) is not None:
                pictures[sample] = pixels
    return drawn, measures


def _train_model(
    job: Job,
    picture: Framing,
    pictures: dict[Sample, Pixels],
    measures: dict[Sample, Measures],
    epochs: int | None,
) -> tuple[Model, Networks]:
    thermal, canopy = isinstance(picture, ThermalCrop), isinstance(picture, Canopy)
    name, samples = "thermal" if thermal else "rgb", list(pictures)
    encoder = build_encoder(name, *((1, THERMAL_WIDTHS) if thermal else (3, PHOTO_WIDTHS)))
    epochs = epochs or EPOCHS[type(picture)]
    score = _learn_scores(job, encoder, pictures, canopy, epochs)

    days = 1 + max((s.day - job.dataset.history(s, MEMORY_DAYS)[0].day).days for s in samples)
    # One photo's size and colour are already in its score; only their change adds anything.
    names = get_args(ThermalMeasure) if thermal else get_args(PhotoMeasure) if days > 1 else ()
    tabular = choose_tabular_features([measures[sample] for sample in samples], names, days)
    rows = np.array([tabular.row(measures[sample]) if tabular else [] for sample in samples])
    parts = decompose(
        samples, np.column_stack([score, rows]), len(job.dataset.classes), not thermal
    )
    picture_days = min(days, TRIPLET) if thermal else days
    head, typical, accuracy = train_head(
        f"{name}_head", parts, days, picture_days, thermal, job.folder, job.seed
    )
    model = Model(
        name=name,
        picture=picture,
        encoder=f"{name}.tflite",
        head=f"{name}_head.tflite",
        days=picture_days,
        tabular=tabular,
        weight=_weight(accuracy, len(job.dataset.classes)),
    )
    some = [[pictures[sample]] for sample in samples[:: 1 + len(samples) // 100]]
    return model, dict(zip(model.files, [(encoder, some), (head, typical)], strict=True))


def _weight(accuracy: float, classes: int) -> int:
    """P or Q: the log odds against chance, which is the best weight for independent voters."""
    odds = (classes - 1) * accuracy / max(1 - accuracy, 0.01)
    return max(1, round(4 * math.log(odds)))


def _learn_scores(
    job: Job, encoder: Any, pictures: dict[Sample, Pixels], canopy: bool, epochs: int
) -> Floats:
    """Train the encoder, and return its scores with noise added to match new plants.

    The first round measures that on the validation plants; the second learns from them too.
    """
    ranks = np.arange(len(job.dataset.classes), dtype=np.float32)
    ranks = (ranks - ranks.mean()) / ranks.std()

    def fit(samples: Sequence[Sample], stage: str) -> None:
        path = job.folder / f"{encoder.name}_{stage}_round.npz"
        train_encoder(encoder, *examples(samples), canopy, epochs, path, job.seed)

    def examples(samples: Sequence[Sample]) -> tuple[list[Pixels], Floats]:
        usable = [sample for sample in samples if sample in pictures]
        return [pictures[sample] for sample in usable], ranks[[sample.label for sample in usable]]

    def error(samples: Sequence[Sample]) -> float:
        shown, targets = examples(samples)
        return float(np.mean((scores(encoder, shown) - targets) ** 2)) if shown else 0

    fit(job.train, "first")
    optimism = max(0, error(job.validation) - error(job.train))
    fit(list(pictures), "second")
    random = np.random.default_rng(job.seed)
    plant = np.unique([sample.plant for sample in pictures], return_inverse=True)[1]
    noise = random.normal(size=plant.max() + 1)[plant] + random.normal(size=len(plant))
    noisy: Floats = scores(encoder, list(pictures.values())) + noise * math.sqrt(optimism / 2)
    return noisy
