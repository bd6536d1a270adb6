"""Studies as HTML. The templates escape all text, and the page's policy lets nothing load or run but its own script."""

import base64
import hashlib
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import jinja2

from tuner.errors import InputError
from tuner.files import STUDIES
from tuner.records import Record
from tuner.report.comparison import StudyComparison
from tuner.report.shapes_comparison import ShapesComparison, by_sizes
from tuner.report.shapes_view import ShapesView
from tuner.report.summary import describe_sizes
from tuner.report.views import View, number

if TYPE_CHECKING:
    from tuner.study.result import Study
    from tuner.study.shapes_result import ShapesStudy

Shown: TypeAlias = "Study | ShapesStudy"

_SCRIPTS = ("dom", "filter", "ranking", "heat", "shape", "views")
_TEMPLATES: dict[type, str] = {
    View: "study.html",
    ShapesView: "shapes.html",
    ShapesComparison: "shapes_comparison.html",
    **dict.fromkeys([StudyComparison, type(None)], "comparison.html"),
}
_WEB = Path(__file__).with_name("web")
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"number": number, "count": "{:,}".format, "percent": "{:.0%}".format}
_templates.filters |= {"sizes": describe_sizes, "template": lambda shown: _TEMPLATES[type(shown)]}
_templates.tests["finite"] = math.isfinite
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def leaders(record: Record) -> str:
    """The winner and the ranking of a record that holds only its leaders."""
    return _templates.get_template("study.html").render(view=View(record, record.trials), whole=False)


def shape_leaders(records: Sequence[Record]) -> str:
    """The best at each shape, of records that hold only their leaders."""
    view = ShapesView(records, [each.trials for each in records])
    return _templates.get_template("shapes.html").render(view=view, whole=False)


def views(studies: Sequence[Shown]) -> str:
    """All the views of one study, or the comparison of two."""
    shown, comparison = _prepared(studies)
    template = _templates.get_template(_TEMPLATES[type(comparison if shown[1:] else shown[0])])
    return template.render(view=shown[0], views=shown, comparison=comparison, whole=True)


def report(studies: Sequence[Shown]) -> str:
    """The document for one study or two."""
    shown, comparison = _prepared(studies)
    body = _templates.get_template("report.html").render(views=shown, comparison=comparison, whole=True)
    return document(" against ".join(view.heading[0] for view in shown), body)


def _prepared(studies: Sequence[Shown]) -> tuple[list[View | ShapesView], StudyComparison | ShapesComparison | None]:
    """A report is passed on, so it has only as much of a path as tells its files apart."""
    paths = [Path(each.path).absolute() for each in studies]
    common, distinct = os.path.commonpath([path.parent for path in paths]), paths[0].name != paths[-1].name
    if Path(common) == STUDIES.absolute():  # Its commands then run in the folder where the study's own did.
        common, distinct = str(Path.cwd()), False
    files = [path.name if distinct else str(path.relative_to(common)) for path in paths]
    shown = [*map(_view, studies, files)]
    if shown[0].metric is not shown[-1].metric:
        raise InputError(f"one study is ranked by {shown[0].metric} and the other by {shown[1].metric}")
    if len(shown) == 1:
        return shown, None
    first, second = _narrowed(*shown), _narrowed(*shown[::-1])
    if isinstance(first, View) and isinstance(second, View):
        return [first, second], StudyComparison(first, second) if first.ranked and second.ranked else None
    return shown, ShapesComparison(first, second)


def _view(study: Shown, file: str) -> View | ShapesView:
    if not hasattr(study, "shapes"):
        return View(study.record, study.ranked, file)
    return ShapesView([each.record for each in study.shapes], [each.ranked for each in study.shapes], file)


def _narrowed(view: View | ShapesView, other: View | ShapesView) -> View | ShapesView:
    """Beside a study of one shape, that shape alone, if this has it."""
    same = by_sizes(view).get(next(iter(by_sizes(other)))) if isinstance(other, View) else None
    return View(same.record, same.ranked, same.file) if same else view


def document(title: str, body: str, style: str = "", script: str = "") -> str:
    style = (_WEB / "views.css").read_text("utf-8") + style
    script = "".join((_WEB / f"{name}.js").read_text("utf-8") for name in _SCRIPTS) + script
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _templates.get_template("document.html")
    return template.render(title=title, body=body, style=style, script=script, digest=digest)
