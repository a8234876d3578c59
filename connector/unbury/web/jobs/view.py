"""The data that the page for jobs draws. A saved report holds what the served page asks for."""

import logging
from html import escape

import msgspec
from opensearchpy import AuthorizationException, NotFoundError, RequestError

from unbury.errors import UnburyError
from unbury.opensearch.failures import explain
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import Store
from unbury.web.assets import render_page
from unbury.workflows.compare import count_topics
from unbury.workflows.overview import Overview
from unbury.workflows.recorded import Recorded

log = logging.getLogger(__name__)

_SCRIPTS = ("source.js", "charts.js", "tree.js", "panels.js", "edit.js", "views.js")
_SAVED_DOCUMENTS, _SAVED_CHARS = 20, 1000  # of each topic, and of each text
_SAVED_FIELDS = 6
_FEW_VALUES = 20  # a field with more may name people, so it is saved only on request


def render_jobs_page(saved: Json | None = None) -> str:
    title = f"Topics of {saved['job']['job']}" if saved else "Jobs"
    return render_page("jobs/static", _SCRIPTS, saved, title=escape(title))


def render_report(store: Store, job: str, by: str | None = None) -> str:
    """Renders a page that needs no server. Without access to the index it has only the topics."""
    recorded = Recorded(store, job)
    saved: Json = {"job": job_view(recorded), "documents": {}, "by": {}}
    if by:
        saved["by"][by] = breakdown(recorded, by)
    try:
        for key, group in recorded.groups.items():
            for rest in {False, bool(group.parts)}:
                page = recorded.page(key, 0, _SAVED_DOCUMENTS, rest=rest, chars=_SAVED_CHARS)
                saved["documents"][key + "/rest" * rest] = page | {"reachable": _SAVED_DOCUMENTS}
        if saved["job"]["tagged"]:
            values = recorded.fields_to_compare()
            few = [name for name, n in values.items() if 2 <= n <= _FEW_VALUES]
            saved["by"] |= {name: breakdown(recorded, name) for name in few[:_SAVED_FIELDS]}
    except (UnburyError, AuthorizationException, NotFoundError, RequestError) as error:
        cause = error if isinstance(error, UnburyError) else explain(error, advice=False)
        log.warning("The report lacks documents, since they could not be read. %s", cause)
    return render_jobs_page(saved)


def job_view(recorded: Recorded) -> Json:
    """Takes only what the job has stored, so its cost does not grow with the index."""
    state, found = recorded.state, Overview(recorded, examples={})
    view: Json = msgspec.to_builtins(found, enc_hook=vars)
    return view | {
        "unplaced": found.unplaced - recorded.hidden_documents,
        "hidden_documents": recorded.hidden_documents,
        "whole": bool(state.assigned),  # whether it runs with --all
        "tagged": bool(state.tagged),
        "undo": state.can_undo and state.undo and state.undo.after,
    }


def breakdown(recorded: Recorded, field: str) -> Json:
    """Counts every subject, topic and sub-topic by the field at once."""
    found = count_topics(recorded, by=field)
    every = [*found.subjects, *(t for top in found.topics for t in (top, *top.children))]
    topics = {t.id: {"size": t.size, "by": t.by, "over": t.over} for t in every}
    return {"size": found.documents, "by": found.by, "topics": topics}
