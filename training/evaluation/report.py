"""Writes an evaluation as JSON and as one self-contained page."""

import statistics
from pathlib import Path

import jinja2
import msgspec

from training.evaluation import plots
from training.evaluation.results import Evaluation, Table

JSON_NAME, PAGE_NAME = "evaluation.json", "evaluation.html"

# The tables whose columns are numbers, and what those count.
_ACROSS = {
    "vote_length": "days in the vote",
    "first_against_rest": "days in the vote",
    "banana_vote_length": "days in the vote",
    "banana_first_against_rest": "days in the vote",
    "by_day": "day",
    "class_by_day": "day",
    "sessions": "sessions that the LSTM reads",
}


def write_evaluation(folder: Path, evaluation: Evaluation) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / JSON_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(evaluation)) + b"\n")
    (folder / PAGE_NAME).write_text(_page(evaluation), encoding="utf-8")


def _page(evaluation: Evaluation) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"columns": _columns, "median": statistics.median}
    figures = {
        key: plots.lines(table, _ACROSS[key], _chance(key, evaluation))
        for key, table in evaluation.tables.items()
        if key in _ACROSS and len(_columns(table, key)) > 1
    }
    if evaluation.calibration:
        figures["calibration"] = plots.reliability(evaluation.calibration)
    return environment.get_template("report.html.j2").render(e=evaluation, figures=figures)


def _columns(table: Table, key: str) -> list[str]:
    names = list(dict.fromkeys(name for row in table.rows.values() for name in row))
    return sorted(names, key=int) if key in _ACROSS else names


def _chance(key: str, evaluation: Evaluation) -> float | None:
    return None if key.endswith("against_rest") else 1 / len(evaluation.classes)
