"""How each level of stress looks. It always has a mark too, so that colour is never needed."""

from typing import NamedTuple

from edge.core.verdict import Stress


class Look(NamedTuple):
    word: str
    mark: str
    fill: str
    ink: str


# The fills darken with stress, so their order holds in grey and for every kind of colour vision.
LOOKS: dict[Stress, Look] = {
    "severe": Look("Severe", "!!!", "#a3162f", "#ffffff"),
    "moderate": Look("Moderate", "!!", "#ef8236", "#2b1200"),
    "mild": Look("Mild", "!", "#f8d568", "#3d2e00"),
    "unknown": Look("Unknown", "?", "#d9dce1", "#363c46"),
    "none": Look("Fine", "ok", "#c9e9d0", "#14502a"),
}
