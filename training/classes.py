"""The ordered classes of a trial, and the stress word of each."""

import math
from collections.abc import Iterable

from edge.core.errors import InputError
from edge.core.verdict import LEVELS
from edge.recordings.labels import class_order
from edge.stress.models.manifest import MAX_CLASSES, Class


def ordered_classes(names: Iterable[str], given: str | None = None) -> tuple[Class, ...]:
    """`given` is --classes: 'wet,half,dry', or with stress words, 'wet,half=mild,dry'."""
    typed = [item.partition("=") for item in (given or "").split(",") if item.strip()]
    labels = class_order(names, [label for label, _, _ in typed])
    if len(labels) > MAX_CLASSES:
        raise InputError(f"the labels have {len(labels)} classes: merge them into {MAX_CLASSES}")
    words: list[str] = [LEVELS[math.ceil(3 * n / (len(labels) - 1))] for n in range(len(labels))]
    if set(labels) <= set(LEVELS):
        words = list(labels)
    for index, (_, _, word) in enumerate(typed):
        words[index] = word.strip().lower() or words[index]
    if unknown := [word for word in words if word not in LEVELS]:
        raise InputError(f"--classes: {unknown[0]!r} is not one of {', '.join(LEVELS)}")
    if words[0] != LEVELS[0]:
        raise InputError(
            f"the first class, {labels[0]}, means {words[0]}: training needs a class with no "
            "stress, and it comes first"
        )
    if words != sorted(words, key=LEVELS.index):
        mapping = ", ".join(f"{label}={word}" for label, word in zip(labels, words, strict=True))
        raise InputError(f"--classes must go from least to most stressed, but gives {mapping}")
    return tuple(Class(label=label, stress=word) for label, word in zip(labels, words, strict=True))  # type: ignore[arg-type]
