"""Studies as HTML. The templates escape all text, and the page's policy lets nothing load or run but its own script."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

import jinja2

from tuner.errors import InputError
from tuner.records import Record, Trial
from tuner.report.views import MAX_ROWS, StudyComparison, View, number

_WEB = Path(__file__).with_name("web")
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"number": number, "count": "{:,}".format}
_templates.globals["MAX_ROWS"] = MAX_ROWS
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def leaders(record: Record) -> str:
    """The winner and the ranking of a record that holds only its leaders."""
    return _templates.get_template("study.html").render(view=View(record, record.trials), whole=False)


def views(record: Record, ranked: Sequence[Trial]) -> str:
    return _templates.get_template("study.html").render(view=View(record, ranked), whole=True)


def report(studies: Sequence[tuple[Record, Sequence[Trial]]]) -> str:
    """The document for one study or two, each with its ranking."""
    shown = [View(*study) for study in studies]
    if shown[0].metric is not shown[-1].metric:
        raise InputError(f"one study is ranked by {shown[0].metric} and the other by {shown[1].metric}")
    comparison = StudyComparison(*shown) if len(shown) == 2 and all(view.ranked for view in shown) else None
    body = _templates.get_template("report.html").render(views=shown, comparison=comparison, whole=True)
    return document(" against ".join(view.heading[0] for view in shown), body)


def document(title: str, body: str, style: str = "", script: str = "") -> str:
    style = (_WEB / "views.css").read_text("utf-8") + style
    script = (_WEB / "views.js").read_text("utf-8") + script
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _templates.get_template("document.html")
    return template.render(title=title, body=body, style=style, script=script, digest=digest)
