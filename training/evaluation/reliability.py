"""Whether a verdict's confidence means what it says, and how soon the alerts come."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from statistics import fmean

from edge.config.rig import Alerts
from edge.core.verdict import Verdict
from edge.stress.alerts import AlertState, follow
from edge.stress.models.manifest import Class
from training.dataset import Sample
from training.evaluation.metrics import share
from training.evaluation.results import Bin, Calibration, Onset

BINS = 10


def calibration(verdicts: Mapping[Sample, Verdict], labels: Sequence[str]) -> Calibration | None:
    binned: dict[int, list[tuple[float, bool, str]]] = defaultdict(list)
    for sample, verdict in verdicts.items():
        if sample.treated and verdict.confidence is not None:
            row = verdict.confidence, verdict.label == labels[sample.label], sample.unit
            binned[min(int(verdict.confidence * BINS), BINS - 1)].append(row)
    if not binned:
        return None
    columns = (zip(*binned[index], strict=True) for index in sorted(binned))
    bins = [Bin(fmean(confidences), share(hits, units)) for confidences, hits, units in columns]
    gaps = [abs(each.confidence - each.accuracy.value) for each in bins]
    return Calibration(bins, fmean(gaps, [each.accuracy.count for each in bins]))


def onsets(verdicts: Mapping[Sample, Verdict], classes: Sequence[Class]) -> list[Onset]:
    """Follow each plant whose treatment has a first day with the Pi's own alert rule."""
    states: dict[str, AlertState] = defaultdict(AlertState)
    first_alerts: dict[int, dict[str, int | None]] = defaultdict(dict)  # by class, then plant
    for sample in sorted(verdicts, key=lambda sample: sample.day):
        if sample.days_treated is None:
            continue
        plant, now = sample.plant, datetime.combine(sample.day, time())
        states[plant], events = follow(states[plant], verdicts[sample], now, Alerts())
        if first_alerts[sample.treatment].get(plant) is None:
            raised = "stressed" in events
            first_alerts[sample.treatment][plant] = sample.days_treated if raised else None
    return [_onset(classes[n], [*first_alerts[n].values()]) for n in sorted(first_alerts)]


def _onset(kind: Class, first_alerts: Sequence[int | None]) -> Onset:
    stressed = kind.stress != "none"
    alerted = [days for days in first_alerts if days is not None]
    rightly = sorted(days for days in alerted if stressed and days >= 0)
    missed = len(first_alerts) - len(alerted) if stressed else 0
    return Onset(kind.label, len(first_alerts), len(alerted) - len(rightly), rightly, missed)
