"""Draws a sweep's curve, in characters or as a picture."""

import io
import math
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from tuner import marks
from tuner.errors import InputError
from tuner.report.cliffs import Curve, brief, find_cliffs

_MARKED_BY = {"png": "Comment", "svg": "Description", "pdf": "Keywords"}
_UNMARKED = {
    "png": rb"\x89PNG.{8}IHDR\0\0\x03\x20\0\0\x01\xa4.{13}tEXtSoftware\0Matplotlib.*IEND.{4}",
    "svg": rb'<\?xml.{,400}width="576pt" height="302.4pt"(?=.*Matplotlib v)(?=.*CUs\) -->).*</svg>\n',
    "pdf": rb"%PDF(?=.*/MediaBox \[ 0 0 576 302.4 \])(?=.*/Creator \(Matplotlib v)(?!.*%%EOF.*%%EOF).*%%EOF\n",
}
"""Matplotlib's own output, at the size that tune draws."""
_WIDTH, _HEIGHT = 64, 13
_LOG_RATIO = 8


def draw_text(curve: Curve) -> str:
    figures = [point.figure for point in curve.points]
    log_x, log_y = _scales(curve)
    places = [float(point.at) for point in curve.points] if curve.numeric else range(len(figures))
    low, high = min(figures) if log_y else 0, max(figures)
    canvas = [[" "] * _WIDTH for _ in range(_HEIGHT)]
    for place, figure in zip(places, figures, strict=True):
        column = _cell(place, places[0], places[-1], log_x, _WIDTH)
        canvas[_cell(figure, low, high, log_y, _HEIGHT)][column] = "*"
    ticks = {0: low, _HEIGHT // 2: math.sqrt(low * high) if log_y else high / 2, _HEIGHT - 1: high}
    labels = [brief(ticks[row]) if row in ticks else "" for row in range(_HEIGHT)]
    margin = max(map(len, labels))
    first, last = str(curve.points[0].at), str(curve.points[-1].at)
    name = curve.name + " (log)" * log_x
    lines = [
        curve.unit + " (log)" * log_y,
        *reversed([f"{label:>{margin}} |{''.join(row)}" for label, row in zip(labels, canvas, strict=True)]),
        f"{'':{margin}} +{'-' * _WIDTH}",
        f"{'':{margin}}  {first}{name.center(_WIDTH - len(first) - len(last))}{last}",
    ]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def picture_format(path: Path) -> str:
    """Raises if a picture cannot go there."""
    if (form := path.suffix.lower().lstrip(".")) not in _MARKED_BY:
        raise InputError(f"cannot draw {path}: its name must end in .{', .'.join(_MARKED_BY)}")
    marks.check_replaceable(path, re.compile(_UNMARKED[form], re.DOTALL).fullmatch)
    return form


def draw_picture(curve: Curve, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    form, content = picture_format(path), io.BytesIO()
    log_x, log_y = _scales(curve)
    figures = [point.figure for point in curve.points]
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure((8, 4.2), layout="constrained")
        axes = figure.subplots()
        axes.set_title(curve.title, fontsize="medium", wrap=True)
        axes.set(xlabel=curve.name, ylabel=curve.unit, axisbelow=True)
        axes.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
        if curve.numeric:
            errors = [point.figure * point.error for point in curve.points]
            axes.errorbar([float(point.at) for point in curve.points], figures, errors, marker="o", markersize=3.5)
        else:
            axes.bar([str(point.at) for point in curve.points], figures)
        for cliff in find_cliffs(curve):
            axes.axvspan(float(cliff.before.at), float(cliff.after.at), color="tab:orange", alpha=0.15, linewidth=0)
            middle = float(cliff.after.at), math.sqrt(cliff.before.figure * cliff.after.figure)
            axes.annotate(f"{cliff.ratio - 1:+.0%}", middle, (4, 0), textcoords="offset points", color="saddlebrown")
        if log_y:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        else:
            axes.set_ylim(0, 1.08 * max(figures))
        for axis in (axes.xaxis, axes.yaxis) if curve.numeric else (axes.yaxis,):
            axis.set_major_formatter(FuncFormatter(lambda value, _: brief(value)))
            axis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
        figure.savefig(content, format=form, dpi=100, metadata={_MARKED_BY[form]: marks.MARK})
    marks.write(path, content.getvalue())


def _scales(curve: Curve) -> tuple[bool, bool]:
    """Whether each axis is logarithmic."""
    figures = [point.figure for point in curve.points]
    log_x = curve.numeric and _geometric([float(point.at) for point in curve.points])
    return log_x, max(figures) >= _LOG_RATIO * min(figures)


def _geometric(places: Sequence[float]) -> bool:
    low, middle, high = places[0], statistics.median(places), places[-1]
    return low > 0 and high >= _LOG_RATIO * low and abs(middle - math.sqrt(low * high)) < abs(middle - (low + high) / 2)


def _cell(value: float, low: float, high: float, log: bool, cells: int) -> int:
    if low == high:
        return 0
    return round((cells - 1) * (math.log(value / low, high / low) if log else (value - low) / (high - low)))
