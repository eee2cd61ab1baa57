"""The report's plots, each as the address of an SVG that is inside the page."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from training.evaluation.results import Calibration, Table

_STYLE = {
    "text.parse_math": False,  # a class may be called $x$
    "svg.fonttype": "none",
    "svg.hashsalt": "edge-capture",  # the same evaluation gives the same page
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
}


def lines(table: Table, across: str, chance: float | None) -> str:
    """A line for each row of a table whose columns are numbers."""
    rows = {name: row for name, row in table.rows.items() if row}
    with _plot(8.6, 3.3) as axes:
        drawn = [
            axes.plot([int(x) for x in row], [cell.value for cell in row.values()], ".-")[0]
            for row in rows.values()
        ]
        if chance:
            axes.axhline(chance, color="grey", linestyle=":")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel(across)
        axes.legend(drawn, list(rows), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return _address(axes)


def reliability(calibration: Calibration) -> str:
    with _plot(4.2, 3.3) as axes:
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
        for each in calibration.bins:
            axes.vlines(each.confidence, each.accuracy.low, each.accuracy.high, color="C0")
            axes.plot(each.confidence, each.accuracy.value, "o", color="C0")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlabel("confidence")
        return _address(axes)


@contextmanager
def _plot(width: float, height: float) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE):
        axes = Figure((width, height), layout="constrained").subplots()
        axes.set(ylim=(-0.02, 1.03), ylabel="accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        yield axes


def _address(axes: Axes) -> str:
    svg = io.BytesIO()
    axes.figure.canvas.print_figure(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
