"""`tune all`."""

import json
from pathlib import Path

import pytest

from tuner import api
from tuner.commands import tune_all as all_sections
from tuner.formats import membench

PROBES = {"memread_random", "memread_strided", "memwrite_policy"}
SMALL = {"arch": "cpu", "mb": 0.25, "trials": 1}


def test_one_summary_one_config_and_a_resume(tune, arch):
    arguments = "all", "--arch", arch, "--mb", 0.25, "--trials", 1
    rows = json.loads(tune(*arguments, "--export", "config.json", "--format", "json").stdout)
    winners = {row["section"]: row["winner"].split() for row in rows}
    assert winners.keys() == membench.section_keys().keys() | PROBES
    exported = membench.read(Path("config.json"), None)
    assert exported.keys() == winners.keys() - PROBES == json.loads(Path("config.json").read_text()).keys()
    for name, values in exported.items():
        assert {f"{key}={values[key]}" for key in ("BS", "GS", "UNROLL")} <= set(winners[name])

    stored = {path: path.read_bytes() for path in Path("studies").glob("*.db")}
    assert winners.keys() <= set(tune(*arguments).stdout.split())
    assert stored == {path: path.read_bytes() for path in Path("studies").glob("*.db")}


def test_a_failing_section_leaves_the_others(monkeypatch):
    monkeypatch.setattr(all_sections, "bandwidth_sections", lambda _: [*map(all_sections.load_section, sorted(PROBES))])
    Path("studies").mkdir()
    Path("studies/memread_random-cpu-0.25mb.db").write_text("not a study")
    summary = api.tune_all(**SMALL)
    assert summary.studies.keys() == PROBES - {"memread_random"}
    assert "memread_random-cpu-0.25mb.db" in summary.failures["memread_random"]


def test_cancelling_stops_at_the_section_in_hand():
    class Impatient(api.Monitor):
        def progress(self, snapshot):
            if not snapshot.name.startswith("memcpy_persistent"):
                self.cancel()

    summary = api.tune_all(monitor=Impatient(), **SMALL)
    assert not summary.finished
    assert list(summary.studies) == ["memcpy_persistent"]


def test_a_named_space_selects_the_sections_that_have_it():
    assert {each.name for each in all_sections.bandwidth_sections("membench")} == membench.section_keys().keys()
    with pytest.raises(api.InputError, match="did you mean membench"):
        all_sections.bandwidth_sections("membnch")


@pytest.mark.parametrize(("name", "cause"), [("best.h", "only a config.json"), ("config.json", "line 1")])
def test_a_bad_export_is_refused_before_tuning(tune, name, cause):
    Path(name).write_text("{,")
    assert cause in tune("all", "--export", name, status=2).stderr
    assert not Path("studies").exists()
