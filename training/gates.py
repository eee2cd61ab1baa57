"""What a bundle must show, on plants that it never saw, before it is written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from edge.setup.trial import ALPHA
from training.controls import PRE_TREATMENT
from training.evaluation.inference import Predictions
from training.evaluation.metrics import UNKNOWN, Z_95, confusion, macro_sensitivity, share
from training.evaluation.results import Control, Gate

INT8_LOSS = 0.01
_SHUFFLES = 5000


def chance_gate(predictions: Predictions, classes: int) -> Gate:
    """The verdicts must rank the test plants better than shuffled labels would."""
    truth = [sample.label for sample in predictions]
    accuracy = macro_sensitivity(confusion(truth, list(predictions.values()), classes))
    chance, p_value = 1 / len(set(truth)), _p_value(predictions)
    passed = accuracy > chance and p_value <= ALPHA
    detail = (
        f"balanced accuracy is {accuracy:.0%} where chance is {chance:.0%}; luck would rank the "
        f"{len({sample.unit for sample in predictions})} test plants or groups so well "
        f"{p_value:.1%} of the time, and {ALPHA:.1%} is allowed"
    )
    remedy = "Check the labels, then try more plants, more days or treatments further apart"
    return _gate("chance", passed, detail, remedy)


def pre_treatment_gate(predictions: Predictions, controls: Sequence[Control]) -> Gate:
    control = next((each for each in controls if each.name == PRE_TREATMENT), None)
    if control is None:
        detail = (
            "not tested, as too few frames are from before the treatments: nothing shows that "
            "the classes differ by their water alone"
        )
        return Gate("pre_treatment", True, detail)
    hits = [sample.label == pred for sample, pred in predictions.items()]
    models = share(hits, [sample.unit for sample in predictions])
    before = control.accuracy
    # A control that is no better than chance says no more than the chance gate does.
    passed = models.low > before.high or before.low <= control.chance
    detail = (
        f"the treatment can be told for {before.value:.0%} of plants ({before.low:.0%} to "
        f"{before.high:.0%}; chance is {control.chance:.0%}) before it began, and the models are "
        f"right on {models.value:.0%} of days ({models.low:.0%} to {models.high:.0%}) after"
    )
    remedy = (
        "The classes differed from the start, in light, place or batch, or 'from' is too late. "
        "Run the trial again with pots placed and photographed in random order (edge-rig trial)"
    )
    return _gate("pre_treatment", passed, detail, remedy)


def int8_gate(predictions: Predictions, float_preds: Predictions) -> Gate:
    lost: dict[str, int] = defaultdict(int)
    for sample, pred in predictions.items():
        lost[sample.unit] += (float_preds[sample] == sample.label) - (pred == sample.label)
    by_unit = np.array(list(lost.values())) / len(predictions)
    loss, margin = by_unit.sum(), Z_95 * by_unit.std() * np.sqrt(len(by_unit))
    detail = (
        f"int8 is {100 * abs(loss):.1f} points {'below' if loss > 0 else 'above'} float, "
        f"where the test set's noise is {100 * margin:.1f}"
    )
    return _gate("int8", loss <= max(INT8_LOSS, margin), detail, "Try another --seed or --recipe")


def operator_gate(unsupported: Mapping[str, Sequence[str]]) -> Gate:
    """`unsupported` lists the operators of each file that the Pi's runtime lacks."""
    faults = [f"{name} uses {', '.join(found)}" for name, found in unsupported.items() if found]
    detail = "; ".join(faults) or "tflite-runtime 2.14 has every operator of every file"
    remedy = "Install the TensorFlow that the train extra names, as tflite-runtime 2.14 lacks these"
    return _gate("operators", not faults, detail, remedy)


def _gate(name: str, passed: bool, detail: str, remedy: str) -> Gate:
    return Gate(name, bool(passed), detail if passed else f"{detail}. {remedy}")


def _p_value(predictions: Predictions) -> float:
    """A permutation test. One plant's days, or one group's files of a class, count once."""
    by_unit: dict[tuple[str, int], list[int]] = defaultdict(list)
    by_plant: dict[tuple[str, int, str], list[int]] = defaultdict(list)
    for sample, pred in predictions.items():
        if pred != UNKNOWN:
            by_unit[sample.unit, sample.label].append(pred)
            by_plant[sample.unit, sample.label, sample.plant].append(pred)
    if not by_unit:
        return 1.0
    across = _permutation_test(
        np.array([label for _, label in by_unit]),
        np.array([np.mean(each) for each in by_unit.values()]),
        np.zeros(len(by_unit), int),
    )
    # Where a group holds several classes, its plants can also be compared with each other.
    within = _permutation_test(
        np.array([label for _, label, _ in by_plant]),
        np.array([np.mean(each) for each in by_plant.values()]),
        np.unique([unit for unit, _, _ in by_plant], return_inverse=True)[1],
    )
    return min(across, within)


def _permutation_test(
    labels: NDArray[np.int_], levels: NDArray[np.float64], blocks: NDArray[np.int_]
) -> float:
    """How often labels shuffled within their blocks agree with the levels as well as they do."""
    random, agreement = np.random.default_rng(0), np.zeros(_SHUFFLES)
    for block in np.unique(blocks):
        rows = blocks == block
        copies = np.tile(labels[rows].astype(np.int8), (_SHUFFLES, 1))
        agreement += random.permuted(copies, axis=1) @ levels[rows]
    return float(np.mean(agreement >= labels @ levels - 1e-9))
