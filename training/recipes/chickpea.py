"""The method of Azimi et al. 2021: an ImageNet backbone, fine-tuned or frozen under an LSTM."""

from typing import Annotated, Any, Literal

import keras
import numpy as np
from keras import layers
from msgspec import Meta, Struct
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.core.terminal import progress
from edge.recordings.files import write_atomically
from edge.stress.models.manifest import Model
from edge.stress.models.paper_pictures import WholePhoto
from edge.vision.interpreter import Network
from training.backbones import BACKBONES
from training.dataset import Sample
from training.export import to_float, to_int8
from training.loop import Examples, Schedule, train_network
from training.recipe import Job, Trained
from training.recipes import paper_inputs as inputs
from training.recipes.paper_inputs import Arrays, Augmentation, Count, Size

# The paper gives the noise's strength, but no ranges, nor how many samples are noisy.
AUGMENTATION = Augmentation(
    degrees=20, shift=0.1, shear=0.2, mirror=True, noise=inputs.NOISE, noisy_share=0.2
)
# The paper's counts of weights imply as many units as features. MobileNet is for small boards.
LSTM_UNITS = {"vgg16": 512, "inception": 2048, "mobilenet": 128}
_BACKBONE_FILE, _LSTM_FILE, _CNN_FILE = "backbone.tflite", "lstm.tflite", "cnn.tflite"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    net: Literal["lstm", "cnn"] = "lstm"
    backbone: Literal["mobilenet", "vgg16", "inception"] = "mobilenet"
    size: Size = "224x224"
    sessions: Annotated[int, Meta(ge=1, le=64)] = 32
    views: Count = 20  # augmented copies of each sequence that pass the frozen backbone
    epochs: Count = 200
    patience: Count | None = None


def train(job: Job) -> Trained:
    settings = job.settings(Settings)
    picture = WholePhoto(*inputs.sides(settings.size, BACKBONES[settings.backbone].smallest_side))
    pictures = inputs.draw_all(job, picture, "rgb")
    if not all(inputs.parts_with(job, pictures)):
        raise InputError("the chickpea recipe needs photos: use the default recipe")
    keras.utils.set_random_seed(job.seed)
    return (_cnn if settings.net == "cnn" else _cnn_lstm)(job, settings, picture, pictures)


def _cnn(job: Job, settings: Settings, picture: WholePhoto, pictures: Arrays) -> Trained:
    train, validation = inputs.parts_with(job, pictures)
    photo = keras.Input((picture.height, picture.width, 3))
    network = _classifier(job, "cnn", photo, BACKBONES[settings.backbone].pooled(photo))
    train_set = inputs.examples(train, lambda s, random: AUGMENTATION.choose(random)(pictures[s]))
    _fit(job, settings, network, train_set, inputs.examples(validation, lambda s, _: pictures[s]))
    usual = [[pictures[sample]] for sample in inputs.typical(train)]
    model = Model(name="cnn", picture=picture, encoder=_CNN_FILE)
    int8, unquantised = to_int8(network, usual), to_float(network, usual)
    return Trained((model,), "hard", {_CNN_FILE: int8}, {_CNN_FILE: unquantised})


def _cnn_lstm(job: Job, settings: Settings, picture: WholePhoto, pictures: Arrays) -> Trained:
    """The LSTM learns from the int8 backbone's features, which are what the Pi will store."""
    train, validation = inputs.parts_with(job, pictures)
    backbone = _frozen_backbone(job, settings, [pictures[s] for s in inputs.typical(train)])
    run = Network(backbone)
    plain = _features(job, run, pictures, train + validation, view=0)
    views = [_features(job, run, pictures, train, view) for view in range(1, settings.views + 1)]
    # Steps beyond the trial's length would only repeat its first day.
    longest = max((sample.day - job.dataset.by_plant[sample.plant][0].day).days for sample in train)
    days = min(settings.sessions, longest + 1)

    def sequence(sample: Sample, _: object = None) -> NDArray[Any]:
        return inputs.recent(job, plain, sample, days)

    def augmented(sample: Sample, random: np.random.Generator) -> NDArray[Any]:
        return inputs.recent(job, views[random.integers(len(views))], sample, days)

    keras.utils.set_random_seed(job.seed)  # again, as a resumed run builds no backbone
    features = keras.Input(sequence(train[0]).shape)
    # Unrolled, it needs only the dense and element-wise operators that every runtime has.
    memory = layers.LSTM(LSTM_UNITS[settings.backbone], unroll=True)(features)
    network = _classifier(job, f"lstm_{days}", features, memory)
    train_set, val_set = inputs.examples(train, augmented), inputs.examples(validation, sequence)
    _fit(job, settings, network, train_set, val_set)
    usual = [[sequence(sample)] for sample in inputs.typical(train)]
    model = Model(name="lstm", picture=picture, encoder=_BACKBONE_FILE, head=_LSTM_FILE, days=days)
    return Trained(
        (model,),
        "hard",
        {_BACKBONE_FILE: backbone, _LSTM_FILE: to_int8(network, usual)},
        {_BACKBONE_FILE: backbone, _LSTM_FILE: to_float(network, usual)},
    )


def _frozen_backbone(job: Job, settings: Settings, usual: list[NDArray[Any]]) -> bytes:
    path = job.folder / _BACKBONE_FILE
    if not path.exists():
        photo = keras.Input(usual[0].shape)
        network = keras.Model(photo, BACKBONES[settings.backbone].pooled(photo))
        write_atomically(path, to_int8(network, [[each] for each in usual]))
    return path.read_bytes()


def _features(job: Job, run: Network, pictures: Arrays, samples: list[Sample], view: int) -> Arrays:
    """View 0 is the photos as they are. Any other makes one change to all of a plant's photos."""
    path = job.folder / f"view_{view}.features"
    if not path.exists():
        random = np.random.default_rng([job.seed, view])
        changes = {plant: AUGMENTATION.choose(random) for plant in job.dataset.by_plant}
        rows = []
        with progress(f"Features of view {view}", len(samples)) as step:
            for sample in samples:
                pixels = changes[sample.plant](pictures[sample]) if view else pictures[sample]
                rows.append(run(pixels)[0])
                step()
        write_atomically(path, np.array(rows).tobytes())
    stored = np.memmap(path, np.float32, "r").reshape(len(samples), -1)
    return dict(zip(samples, stored, strict=True))


def _classifier(job: Job, name: str, given: Any, x: Any) -> keras.Model:
    x = layers.Dense(512, activation="relu")(x)
    return keras.Model(given, layers.Dense(len(job.dataset.classes), "softmax")(x), name=name)


def _fit(
    job: Job, settings: Settings, network: Any, train_set: Examples, val_set: Examples
) -> None:
    network.compile(keras.optimizers.Adam(1e-4), "sparse_categorical_crossentropy")
    schedule = Schedule(settings.epochs, 32, settings.patience)
    checkpoint = job.folder / f"{network.name}.npz"
    train_network(network, train_set, val_set, schedule, checkpoint, job.seed)
