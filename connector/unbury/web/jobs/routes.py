"""The routes of the page for jobs. Their shapes may change between releases."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.records import list_states
from unbury.web.engine import Caller
from unbury.web.guard import read_body
from unbury.web.jobs.view import breakdown, job_view, render_jobs_page
from unbury.web.options import Options
from unbury.web.refusals import Refusal
from unbury.workflows import corrections
from unbury.workflows.browsing import JobDocuments

Answer = Callable[[Request, Callable[[Caller], Json]], Awaitable[Response]]

_PAGE, _CHARS = 10, 20_000  # documents in a reply, and characters of each


class _Correction(msgspec.Struct, forbid_unknown_fields=True):
    action: Literal["rename", "merge", "split", "hide", "show", "move", "undo"]
    topic: str = ""
    label: str | None = None  # None lets unbury name the topic again
    into: str = ""
    documents: Annotated[list[str], msgspec.Meta(max_length=1000)] = []
    index: str | None = None


def job_routes(answer: Answer, options: Options) -> APIRouter:
    router, page = APIRouter(include_in_schema=False), render_jobs_page()

    @router.get("/jobs", response_class=HTMLResponse)
    async def home() -> str:
        return page

    @router.get("/_unbury/jobs")
    async def jobs(request: Request) -> Response:
        return await answer(request, _jobs)

    @router.get("/_unbury/job")
    async def view(request: Request) -> Response:
        job, editing = _job(request), {"can_edit": options.edit}
        return await answer(request, lambda caller: job_view(caller.store, job) | editing)

    @router.get("/_unbury/job/documents")
    async def documents(request: Request) -> Response:
        job, asked = _job(request), request.query_params
        if not (start := asked.get("start", "0")).isdecimal() or len(start) > 9:
            raise InputError(f"start must be a whole number, not {start!r}.")

        def read(caller: Caller) -> Json:
            opened, topic = JobDocuments.open(caller.store, job), asked.get("topic", "")
            return opened.page(topic, int(start), _PAGE, rest="rest" in asked, chars=_CHARS)

        return await answer(request, read)

    @router.get("/_unbury/job/fields")
    async def fields(request: Request) -> Response:
        job = _job(request)
        return await answer(
            request, lambda caller: {"fields": [*JobDocuments.open(caller.store, job).fields()]}
        )

    @router.get("/_unbury/job/by")
    async def by(request: Request) -> Response:
        job, field = _job(request), request.query_params.get("field", "")
        return await answer(request, lambda caller: breakdown(caller.store, job, field))

    @router.post("/_unbury/job/corrections")
    async def correct(request: Request) -> Response:
        _check_may_write(request, options)
        job = _job(request)
        try:
            asked = msgspec.json.decode(await read_body(request), type=_Correction)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"The body is no correction: {error}.") from None
        return await answer(request, lambda caller: _correct(caller, job, asked))

    return router


def _check_may_write(request: Request, options: Options) -> None:
    """A browser lets another site send this header only if CORS allows it, and ours never does."""
    if not options.edit:
        raise Refusal(403, "This server never writes. Start it with --edit.", "security_exception")
    is_foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_foreign or "unbury-edit" not in request.headers:
        raise Refusal(403, "Only this server's own page may correct topics.", "security_exception")


def _job(request: Request) -> str:
    """The name becomes part of a path, which a proxy may decode and then resolve."""
    if ".." in (name := request.query_params.get("job", "")).split("/"):
        raise InputError(f"The job {name!r} cannot be served, because its name holds /../.")
    return name


def _jobs(caller: Caller) -> Json:
    states = (state for state in list_states(caller.store) if not state.forgotten)
    facts = ("job", "index", "query", "last_success", "last_hits")
    return {"jobs": [{name: getattr(state, name) for name in facts} for state in states]}


def _correct(caller: Caller, job: str, asked: _Correction) -> Json:
    store, topic = caller.store, asked.topic
    match asked.action:
        case "rename":
            corrections.pin(store, job, topic, asked.label)
        case "merge":
            corrections.merge(store, job, asked.into, [topic])
        case "split":
            return {"topics": corrections.split(store, job, topic)}
        case "hide" | "show":
            corrections.hide(store, job, topic, asked.action == "hide")
        case "move":
            corrections.move(store, job, asked.into, asked.documents, asked.index)
        case "undo":
            corrections.undo(store, job)
    return {"topics": []}
