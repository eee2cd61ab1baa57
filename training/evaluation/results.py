"""What evaluation.json holds."""

from msgspec import Struct

from training.evaluation.metrics import Estimate

FORMAT = 1

Row = dict[str, Estimate]  # by column; a score that could not be measured is left out


class Table(Struct, frozen=True):
    title: str
    note: str
    rows: dict[str, Row]


class Gate(Struct, frozen=True):
    name: str
    passed: bool
    detail: str  # what was measured and, if it failed, what to do


class Control(Struct, frozen=True):
    """An attempt to tell the treatment from what cannot show it."""

    name: str
    accuracy: Estimate
    chance: float
    detail: str = ""


class Bin(Struct, frozen=True):
    """Verdicts of about the same confidence."""

    confidence: float
    accuracy: Estimate


class Calibration(Struct, frozen=True):
    bins: list[Bin]
    error: float  # the mean gap between confidence and accuracy


class Onset(Struct, frozen=True):
    """When the plants of one class first raised an alert."""

    label: str
    plants: int
    false_alerts: int  # plants alerted before their treatment, or in a class with no stress
    days_to_alert: list[int]  # for each plant rightly alerted, from the day its treatment began
    missed: int


class Evaluation(Struct, frozen=True, kw_only=True):
    """Everything has a default, so that a fit that stops early can still say why."""

    format: int = FORMAT
    failed_gates: list[str] = []
    gates: list[Gate] = []
    controls: list[Control] = []
    training: dict[str, str | int | float] = {}

    recipe: str | None = None
    bundle: str | None = None  # its id
    recordings: tuple[str, ...] = ()
    simulated: bool = False
    classes: list[str] = []
    tested_on: list[str] = []  # plants, or groups of files
    vote_days: int = 1

    tables: dict[str, Table] = {}
    confusion: list[list[int]] = []  # a row for each true class; the last column is unknown
    unknown_reasons: dict[str, int] = {}  # how often each was given, commonest first
    calibration: Calibration | None = None
    onsets: list[Onset] = []

    def headlines(self) -> list[str]:
        return [
            f"Right by the vote of {days}: {score.value:.1%} ({score.low:.0%} to {score.high:.0%})"
            f" on held-out {'simulated ' if self.simulated else ''}plants"
            for days, score in self.tables["scores"].rows["accuracy"].items()
        ] + [f"Unknown on {count} plant-days: {why}" for why, count in self.unknown_reasons.items()]
