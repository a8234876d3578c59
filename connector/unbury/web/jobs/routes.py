"""The routes for jobs. All but `assign` serve their page, and may change between releases."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Literal
from urllib.parse import unquote

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from unbury.core.hits.documents import sources_of
from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.records import list_states
from unbury.opensearch.tags.values import EMPTY, Tags, are_tags, replaced
from unbury.web.engine import Caller
from unbury.web.guard import decoded, read_body
from unbury.web.jobs.view import breakdown, job_view, render_jobs_page
from unbury.web.options import MAX_ASSIGNED, Options, check_limit
from unbury.web.refusals import Refusal
from unbury.workflows.corrections import Corrections
from unbury.workflows.jobs.job import Job
from unbury.workflows.recorded import Recorded

_PAGE, _CHARS = 10, 20_000  # documents in a reply, and characters of each


class _Correction(msgspec.Struct, forbid_unknown_fields=True):
    action: Literal["rename", "merge", "split", "hide", "show", "move", "undo"]
    topic: str = ""
    label: str | None = None  # None lets unbury name the topic again
    into: str = ""
    documents: Annotated[list[str], msgspec.Meta(max_length=1000)] = []
    index: str | None = None
    seen: str | None = None  # for an undo, the last correction that the page knows of


class _Documents(msgspec.Struct, forbid_unknown_fields=True):
    documents: list[Json]


def job_routes(answer: Callable[..., Awaitable[Response]], options: Options) -> APIRouter:
    router, page = APIRouter(), render_jobs_page()

    @router.post("/_unbury/jobs/{job}/assign")
    async def assign(job: str, request: Request) -> Response:
        """For `{"documents": [...]}`: each one's `topics`, and the `tags` to index with it."""
        return await answer(request, _assign, _checked(unquote(job)), await read_body(request))

    @router.get("/jobs", response_class=HTMLResponse, include_in_schema=False)
    async def home() -> str:
        return page

    @router.get("/_unbury/jobs", include_in_schema=False)
    async def jobs(request: Request) -> Response:
        return await answer(request, _jobs)

    @router.get("/_unbury/job{part:path}", include_in_schema=False)
    async def read(part: str, request: Request, job: str = "") -> Response:
        return await answer(request, _read, _checked(job), part, request.query_params, options)

    @router.post("/_unbury/job/corrections", include_in_schema=False)
    async def correct(request: Request, job: str = "") -> Response:
        _check_may_write(request, options)
        asked = decoded(await read_body(request), _Correction, "a correction")
        return await answer(request, _correct, _checked(job), asked)

    return router


def _check_may_write(request: Request, options: Options) -> None:
    """A browser lets another site send this header only if CORS allows it, and ours never does."""
    if not options.edit:
        raise Refusal(403, "This server never writes. Start it with --edit.", "security_exception")
    is_foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_foreign or "unbury-edit" not in request.headers:
        raise Refusal(403, "Only this server's own page may correct topics.", "security_exception")


def _checked(job: str) -> str:
    """The name becomes part of a path, which a proxy may decode and then resolve."""
    if ".." in job.split("/"):
        raise InputError(f"The job {job!r} cannot be served, because its name holds /../.")
    return job


def _assign(caller: Caller, job: str, body: bytes) -> Json:
    """Gives each document its path, and what to add to it so that a run has nothing to write."""
    documents = decoded(body, _Documents, '{"documents": [{...}]}').documents
    check_limit("The request", len(documents), MAX_ASSIGNED, "documents")
    state, taxonomy = caller.topics(job)
    if not state.assigned:  # its tags are those of a result list, or yet to be written
        raise InputError(f"The last finished run of {job} was not one with --all.")
    field, sources = next(reversed(state.tagged), Job.tag_field), sources_of(documents)
    hits = [document | {"matched_queries": None} for document in documents]  # no search was made
    finest, tags = taxonomy.assign(hits), []
    for number, (source, key) in enumerate(zip(sources, finest, strict=True), 1):
        if not are_tags(present := source.get(field, EMPTY)):
            raise InputError(f"The field {field!r} of document {number} holds no tags of unbury.")
        value = replaced(state.job, Tags.of(present), taxonomy.tags[key])
        tags.append({field: value} if value != EMPTY or field in source else {})
    paths = [taxonomy.paths[key] for key in finest]
    return {"topics": paths, "tags": tags, "warnings": taxonomy.left_out}


def _read(caller: Caller, job: str, part: str, asked: Mapping[str, str], options: Options) -> Json:
    recorded = Recorded(caller.store, job)
    match part:
        case "":
            return job_view(recorded) | {"can_edit": options.edit}
        case "/by":
            return breakdown(recorded, asked.get("field", ""))
        case "/fields":
            return {"fields": [*recorded.fields_to_compare()]}
        case "/documents":
            if not (start := asked.get("start", "0")).isdecimal() or len(start) > 9:
                raise InputError(f"start must be a whole number, not {start!r}.")
            topic = asked.get("topic", "")
            return recorded.page(topic, int(start), _PAGE, rest="rest" in asked, chars=_CHARS)
    raise Refusal(404, "Not Found. /openapi.json lists the routes.")


def _jobs(caller: Caller) -> Json:
    states = (state for state in list_states(caller.store) if not state.forgotten)
    facts = ("job", "index", "query", "last_success", "last_hits")
    return {"jobs": [{name: getattr(state, name) for name in facts} for state in states]}


def _correct(caller: Caller, job: str, asked: _Correction) -> Json:
    corrections, topic = Corrections(caller.store, job), asked.topic
    match asked.action:
        case "rename":
            corrections.pin(topic, asked.label)
        case "merge":
            corrections.merge(asked.into, topic)
        case "split":
            return {"topics": corrections.split(topic)}
        case "hide" | "show":
            corrections.hide(topic, asked.action == "hide")
        case "move":
            corrections.move(asked.documents, asked.into, index=asked.index)
        case "undo":
            corrections.undo(asked.seen)
    return {"topics": []}
