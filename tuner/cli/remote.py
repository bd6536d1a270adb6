"""`tune SECTION --server URL`. It needs only the standard library, so a client needs no extra."""

import contextlib
import hashlib
import http.client
import json
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import parse_qs, urlsplit

from tuner import api
from tuner.cli.terminal import tell
from tuner.cli.tuning import search

Tuned: TypeAlias = "api.Study | api.ShapesStudy"
_POLL_SECONDS = 0.2
_PATIENCE = 120
_ENDED = ("finished", "cancelled", "failed")


class Unreachable(api.TuneError):
    pass


class Server:
    """It follows no redirect and uses no proxy, since either would be handed the token."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            self._kind = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[parts.scheme]
            self._host, self._port = parts.hostname or "", parts.port
            if not self._host:
                raise ValueError
        except (KeyError, ValueError):
            raise api.InputError("--server takes an address like http://127.0.0.1:8765") from None
        self._prefix = f"{parts.path.rstrip('/')}/api/"
        self.url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
        self._token = parse_qs(parts.query).get("token", [os.environ.get("TUNE_TOKEN", "")])[0].strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise api.InputError("the server needs its token: set TUNE_TOKEN, or give the address that it printed")

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        with self._request(path, body) as response:
            return json.load(response)

    def download(self, path: str, target: Path) -> None:
        with target.open("wb") as file, self._request(path, None) as response:
            shutil.copyfileobj(response, file)
            if response.length:
                raise ConnectionError("the download was cut short")

    @contextlib.contextmanager
    def _request(self, path: str, body: dict[str, Any] | None) -> Iterator[http.client.HTTPResponse]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        try:
            with contextlib.closing(self._kind(self._host, self._port, timeout=_PATIENCE)) as connection:
                method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
                connection.request(method, self._prefix + path, text, headers)
                if (response := connection.getresponse()).status >= 300:
                    kind = api.InputError if response.status in (401, 403, 409, 413, 422) else api.TuneError
                    raise kind(f"{self.url} refuses: {json.load(response)['detail']}")
                yield response
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(f"no answer from {self.url}: {getattr(error, 'strerror', None) or error}") from None
        except (ValueError, KeyError, TypeError):
            raise api.TuneError(f"{self.url} does not answer like `tune serve`") from None


def tune_remotely(
    url: str, section: str, options: dict[str, Any], export: Path | None, keep: int | None, top: int | None, form: str
) -> None:
    """The table and the export come from a copy of the study, and so are those of a local run."""
    sources = [each.strip().removeprefix("#") for each in options.pop("from_") or () if each != "none"]
    if files := [each for each in sources if not (each.isascii() and each.isdecimal() and len(each) < 19)]:
        raise api.InputError(
            f"a server cannot read {files[0]}; with --server, --from takes the id of one of its studies"
        )
    server, given = Server(url), {name: value for name, value in options.items() if value is not None}
    path = given.pop("study", None)
    if section.lower().endswith(".toml"):
        raise api.InputError(f"a server runs only its own sections; if it has this one, give {Path(section).stem}")
    if "shapes" in given:
        given["shapes"] = _rows(server, section, given["shapes"])
    request = {"section": section, "name": _name(section, given, path), **given}
    request |= {"from": [*map(int, sources)]} if sources else {}

    def run(monitor: api.Monitor, command: str) -> Tuned:
        job = server.call("studies", request)
        tell(f"Study {job['id']} is {job['state']} at {server.url}/#{job['id']}")
        try:
            job, interrupted = _follow(server, job, monitor), False
        except KeyboardInterrupt:
            job, interrupted = _follow(server, server.call(f"studies/{job['id']}/cancel", {}), api.Monitor()), True
        if interrupted and not job["progress"]["tried"]:
            raise KeyboardInterrupt
        if job["state"] != "finished" and not interrupted:
            kind = api.InputError if job["blame"] == "request" else api.TuneError
            raise kind(job["error"] or f"study {job['id']} was cancelled on the server; the same command resumes it")
        study = _fetch(server, job, Path(path).expanduser() if path else None)
        if interrupted:
            raise api.Interrupted(study)
        return study

    search(run, export, keep, top, form)


def _rows(server: Server, section: str, file: str) -> list[dict[str, Any]]:
    """The file is read here, since a server reads none that a client names."""
    sizes = {each["name"].casefold().replace("-", "_"): each["sizes"] for each in server.call("sections")}
    if (own := sizes.get(section.casefold().replace("-", "_"))) is None:
        raise api.InputError(f"{server.url} has no section {section}; it has {', '.join(sizes)}")
    if not own:
        raise api.InputError(f"{section} has no sizes, so it has one shape")
    return api.Offer.rows(file, own)


def _name(section: str, options: dict[str, Any], path: Path | None) -> str:
    """One user's same command from the same folder resumes its study, as it does with no server."""
    subject = [options.get(name) for name in ("mb", "arch", "space", "set", "objective")]
    subject += options.get("shapes", [])
    owner = socket.gethostname(), os.getuid(), str(Path(path or "studies").absolute())
    return hashlib.sha256(json.dumps([section, subject, owner], sort_keys=True).encode()).hexdigest()[:10]


def _follow(server: Server, job: dict[str, Any], monitor: api.Monitor) -> dict[str, Any]:
    """Wait for the job to end, across a restart of the server."""
    said, answered = set(), time.monotonic()
    while job["state"] not in _ENDED:
        time.sleep(_POLL_SECONDS)
        try:
            job, answered = server.call(f"studies/{job['id']}"), time.monotonic()
            messages = job["messages"]
        except Unreachable as error:
            if time.monotonic() - answered > _PATIENCE:
                raise
            messages = [f"{error}; trying again for {_PATIENCE} s"]
        for message in messages:
            if message not in said:
                said.add(message)
                monitor.say(message)
        stage = job["progress"]["stage"] if job["state"] == "running" else job["state"]
        monitor.progress(api.Snapshot(Path(), job["request"]["name"], **{**job["progress"], "stage": stage}))
    return job


def _fetch(server: Server, job: dict[str, Any], path: Path | None) -> Tuned:
    """Keep a copy of the study, but never in place of a file that holds other work."""
    path = path or Path("studies", f"{job['request']['section']}-{job['request']['name']}.db")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tune-", dir=path.parent) as folder:
        server.download(f"studies/{job['id']}/files/study.db", draft := Path(folder, "study.db"))
        study = api.open_study(draft)
        if path.exists() and not _is_earlier_copy(path, study):
            taken, path = path, path.with_stem(f"{path.stem}-{os.urandom(3).hex()}")
            tell(f"{taken} holds other work, so the study's copy is {path}")
        draft.replace(path)
    return (
        api.ShapesStudy.of(path, study.records) if isinstance(study, api.ShapesStudy) else api.Study(path, study.record)
    )


def _is_earlier_copy(path: Path, study: Tuned) -> bool:
    def trials(each: Tuned) -> set[object]:
        records = each.records if isinstance(each, api.ShapesStudy) else [each.record]
        return {(trial.config, trial.finished) for record in records for trial in record.trials}

    try:
        former = api.open_study(path)
    except api.TuneError:
        return False
    return {*former.siblings()} <= {*study.siblings()} and trials(former) <= trials(study)
