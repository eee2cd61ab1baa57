"""bundle.json: everything about a bundle but its networks' weights.

A bundle's id is the hash of this JSON, so its keys and their order must stay as they are.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from edge.stress.models.out_of_distribution import DESCRIPTOR_SIZES, OutOfDistributionCheck
from edge.stress.models.paper_pictures import MaskedPhoto, MaskedThermal, WholePhoto
from edge.stress.models.pictures import Canopy, PhotoCrop, ThermalCrop
from edge.stress.models.tabular_features import TabularFeatures

FORMAT = 1
MANIFEST_NAME = "bundle.json"
MIN_CLASSES, MAX_CLASSES = 2, 8

Camera = Literal["rgb", "thermal"]
Picture = Canopy | PhotoCrop | ThermalCrop | MaskedPhoto | MaskedThermal | WholePhoto
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*\.tflite$")]


class _Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Class(_Part, frozen=True, kw_only=True):
    label: str
    stress: Literal["none", "mild", "moderate", "severe"]


class Model(_Part, frozen=True, kw_only=True):
    """One voter. The last of its networks gives a probability for each class.

    Each frame is drawn as `picture` and passes the `encoder`, if any, and the result is stored.
    The `head`, if any, reads what was stored on the last `days` days, and then `tabular`.
    """

    name: str
    picture: Picture
    encoder: FileName | None = None
    head: FileName | None = None
    days: Annotated[int, Meta(ge=1, le=64)] = 1
    tabular: TabularFeatures | None = field(default=None, name="cues")
    weight: Annotated[int, Meta(ge=1)] = 1  # the paper's P (thermal) or Q (RGB)

    def __post_init__(self) -> None:
        if not self.files:
            raise ValueError("a model needs an encoder or a head")

    @property
    def camera(self) -> Camera:
        return "thermal" if isinstance(self.picture, ThermalCrop | MaskedThermal) else "rgb"

    @property
    def files(self) -> list[str]:
        return [name for name in (self.encoder, self.head) if name]


class Provenance(_Part, frozen=True, kw_only=True):
    recipe: str
    options: dict[str, str]
    seed: int
    software: str
    recordings: tuple[str, ...]  # folder names, never paths
    simulated: bool
    learned_from: tuple[str, ...]  # the plants or groups that trained or chose anything
    plant_days: int
    data_sha256: str


class Manifest(_Part, frozen=True, kw_only=True):
    format: int = FORMAT
    classes: Annotated[tuple[Class, ...], Meta(min_length=MIN_CLASSES, max_length=MAX_CLASSES)]
    models: Annotated[tuple[Model, ...], Meta(min_length=1)]
    vote: Literal["hard", "soft"]
    ood_checks: dict[Camera, OutOfDistributionCheck] = field(name="familiar")
    sha256: dict[FileName, str]
    provenance: Provenance

    def __post_init__(self) -> None:
        for camera, check in self.ood_checks.items():
            count = DESCRIPTOR_SIZES[camera]
            if {len(check.centre), len(check.whitening), *map(len, check.whitening)} != {count}:
                raise ValueError(f"'familiar' must describe {count} features for {camera}")

    @property
    def labels(self) -> list[str]:
        return [each.label for each in self.classes]
