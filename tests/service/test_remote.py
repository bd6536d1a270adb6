import json
import socket
from pathlib import Path

from report.samples import sample, store
from support import started

import tuner

SMALL = ["memcpy_stream", "--mb=1", "--set=BS=64,128", "--set=UNROLL=4", "--set=NONTEMP=0", "--sampler=grid"]


def test_it_prints_the_local_table_exports_and_resumes(server, tune):
    Path("config.json").write_text('{"mine": 1, "memcpy_stream": {}}')
    printed = tune(*SMALL, "--trials=2", "--server", server.address, "--export=config.json").stdout
    (copy,) = Path("studies").iterdir()
    first = tuner.open_study(copy)
    assert printed == tune("show", copy).stdout
    assert server.token.encode() not in copy.read_bytes()
    exported = json.loads(Path("config.json").read_text())
    assert (exported["mine"], exported["memcpy_stream"]["MEMCPY_BS_VAL"]) == (1, str(first.best["BS"]))

    again = tune(*SMALL, "--trials=3", "--server", server.url, "--format=json", env={"TUNE_TOKEN": server.token})
    assert len(json.loads(again.stdout)) == 3
    assert list(Path("studies").iterdir()) == [copy]
    assert tuner.open_study(copy).record.trials[0].finished == first.record.trials[0].finished


def test_it_needs_no_extra_and_its_copy_never_replaces_other_work(server, tune, monkeypatch):
    for name in ("fastapi", "starlette", "uvicorn", "httpx"):
        Path(f"{name}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    assert "[service] extra" in tune("serve", status=1).stderr
    before = Path(store(sample(), "mine.db")).read_bytes()
    assert "holds other work" in tune("count", "--trials=1", "--study=mine.db", "--server", server.address).stderr
    assert Path("mine.db").read_bytes() == before
    assert len([*Path().glob("mine-*.db")]) == 1


def test_ctrl_c_cancels_the_study_and_prints_what_it_has(server, command):
    arguments = ["count", "--sampler=random", "--time=1h", "--server", server.address]
    with started(command, *arguments) as client:
        id = int(client.stderr.readline().split()[1])
        server.measuring(id)
        client.terminate()  # Handled as Ctrl-C is, which a background shell would have the client ignore.
        printed, said = client.communicate()
    assert client.returncode == 130
    assert "Best so far" in printed
    assert "Traceback" not in said
    assert server.job(id)["state"] == "cancelled"


def test_errors_name_their_cause(server, tune):
    assert "TUNE_TOKEN" in tune("count", "--server", server.url, status=2, env={"TUNE_TOKEN": ""}).stderr
    assert "token is missing or wrong" in tune("count", "--server", f"{server.url}/?token=x", status=2).stderr
    assert "its own sections" in tune("count.toml", "--server", server.address, status=2).stderr
    assert "padding_in_words" in tune(*SMALL, "--set=PADDING=3", "--server", server.address, status=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no answer" in tune("count", f"--server=127.0.0.1:{deaf.getsockname()[1]}/?token=x", status=1).stderr
