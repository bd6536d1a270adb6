"""The HTTP interface. docs/service.md describes it."""

import contextlib
import functools
import tempfile
import threading
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import fastapi
from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from tuner import api
from tuner.service.guard import Guard, refusal
from tuner.service.models import (
    MAX_ROWS,
    Conflict,
    DeviceStatus,
    Full,
    Job,
    JobBudget,
    Missing,
    SectionSummary,
    Submission,
)
from tuner.service.scheduler import Scheduler

_WEB = Path(__file__).with_name("web")
_STATUSES: dict[type, int] = {Missing: 404, Conflict: 409, api.InputError: 422, Full: 429}
_MEDIA = {"json": "application/json", "csv": "text/csv", "table": "text/plain"}
_whole_study = threading.Lock()
"""A large study takes much memory to read, so they take turns."""


class Refusal(BaseModel):
    detail: str


async def _scheduler(request: Request) -> Any:
    return request.app.state.scheduler


Jobs = Annotated[Scheduler, Depends(_scheduler)]
Id = Annotated[int, fastapi.Path(ge=0, lt=2**63)]
router = APIRouter(
    prefix="/api",
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # For OpenAPI's sake: `Guard` does the checking.
    responses={"4XX": {"model": Refusal}},
)


@router.get("/sections")
def list_sections(jobs: Jobs) -> list[SectionSummary]:
    return [
        SectionSummary(
            name=name,
            description=offer.spec.description,
            parameters=offer.spec.parameters,
            sizes=list(offer.spec.sizes),
            spaces=offer.spaces,
            export=offer.export,
        )
        for name, offer in jobs.offers.items()
    ]


@router.get("/devices")
def list_devices(jobs: Jobs) -> list[DeviceStatus]:
    return jobs.devices()


@router.get("/studies")
def list_studies(
    jobs: Jobs,
    limit: Annotated[int, Query(ge=1, le=MAX_ROWS)] = 200,
    offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> list[Job]:
    """Those that wait or run, and then the others, each with the latest first."""
    return jobs.jobs(limit, offset)


@router.post("/studies", status_code=202)
def submit(jobs: Jobs, submission: Submission) -> Job:
    return jobs.submit(submission)


@router.get("/studies/{id}")
def follow(jobs: Jobs, id: Id) -> Job:
    return jobs.job(id)


@router.post("/studies/{id}/cancel")
def cancel(jobs: Jobs, id: Id) -> Job:
    """Stop it, keeping all that it has measured."""
    return jobs.cancel(id)


@router.post("/studies/{id}/resume", status_code=202)
def resume(jobs: Jobs, id: Id, budget: JobBudget | None = None) -> Job:
    """Queue it again. A budget takes the place of the one that it had."""
    return jobs.resume(id, budget)


@router.get("/studies/{id}/table")
def table(
    jobs: Jobs,
    id: Id,
    top: Annotated[int, Query(ge=0, description="0 for every row.")] = 10,
    format: Literal["json", "csv", "table"] = "json",
) -> Response:
    """The ranking as it stands."""
    leaders = api.Leaders.read(jobs.path(id), min(top or 1, MAX_ROWS))
    if leaders and not 0 < top <= MAX_ROWS:
        with _opened(jobs, id) as study:
            text = api.render(study.rows(top), format)
    else:
        text = leaders.render(format) if leaders else api.render([], format)
    return Response(text, media_type=_MEDIA[format])


@router.get("/studies/{id}/views", response_class=HTMLResponse)
def views(jobs: Jobs, id: Id, whole: bool = False) -> str:
    """The report's winner and leaders, or all its views, as a piece of HTML."""
    leaders = api.Leaders.read(jobs.path(id))
    if not (leaders and whole):
        return leaders.views() if leaders else ""
    with _opened(jobs, id) as study:
        return study.views()


@router.get("/studies/{id}/files/{name}", response_class=Response)
def download(jobs: Jobs, id: Id, name: Literal["config.json", "best.json", "best.h", "report.html", "study.db"]) -> Any:
    """The winner as `tune export` writes it to a new file of this name, the report, or the study itself."""
    with _opened(jobs, id) as study, tempfile.TemporaryDirectory(prefix="tune-") as folder:
        path = Path(folder, name)
        if name == "study.db":
            study.copy(path)
        elif name == "report.html":
            api.write_report(study, path)
        elif study.ranked:
            study.export(path)
        else:
            raise Conflict(f"study {id} has nothing ranked")
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(path.stat().st_size)}
        file = path.open("rb")  # It outlives its folder, so nothing is left behind if the client hangs up.

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(functools.partial(file.read, 2**20), b"")

    return StreamingResponse(chunks(), headers=headers, media_type="application/octet-stream")


@contextlib.contextmanager
def _opened(jobs: Scheduler, id: int) -> Iterator["api.Study"]:
    if not api.Leaders.read(jobs.path(id), 1):
        raise Conflict(f"study {id} has measured nothing")
    with _whole_study:
        yield api.open_study(jobs.path(id))


def _explain(_: Request, error: Exception) -> Response:
    if not isinstance(error, RequestValidationError):
        return refusal(_STATUSES.get(type(error), 500), str(error))
    fault = error.errors()[0]
    where = fault["loc"][1] if len(fault["loc"]) > 1 and isinstance(fault["loc"][1], str) else "the JSON body"
    causes = {"extra_forbidden": "a server takes no such field", "string_pattern_mismatch": "give a name, not a path"}
    return refusal(422, f"{where}: {causes.get(fault['type'], fault['msg'])}")


def application(scheduler: Scheduler, token: str, loopback: bool) -> FastAPI:
    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(title="tune", version=version("tune"), docs_url=None, redoc_url=None)
    html = api.Study.page("tune", *((_WEB / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return HTMLResponse(html)

    app.state.scheduler = scheduler
    app.include_router(router)
    app.add_middleware(Guard, token=token, loopback=loopback, sign_in=page)
    for kind in (api.TuneError, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app
