"""Declares the commands' options. Those of a job take their types and defaults from `Job`."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unbury.cli.terminal import exit_on_known_errors
from unbury.settings import Settings
from unbury.workflows.jobs.job import LISTS, Job

if TYPE_CHECKING:
    from unbury.opensearch.store.indices import Store as Store
else:
    Store = Any  # importing the client would slow down --help

Command = Callable[..., None]

PREFIX = "unbury"
_URL_HELP = "The server. [default: OPENSEARCH_URL, or localhost]"
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help=_URL_HELP)]
_PREFIX_HELP = "Starts the names of unbury's indices."
Prefix = Annotated[str, typer.Option(metavar="NAME", envvar="UNBURY_PREFIX", help=_PREFIX_HELP)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Also save it as a web page.")]
Details = Annotated[bool, typer.Option("--details", help="Show IDs, sub-topics and ranks.")]
JobName = Annotated[str, typer.Argument(help="The job's name, as `unbury status` lists it.")]
INDEX = typer.Argument(help="An index, alias, data stream or pattern.")
QUERY = typer.Argument(help="Words, * for everything, query DSL, or @file with a search body.")

_keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
_SERVER = _keyword("url", annotation=Url), _keyword("prefix", annotation=Prefix, default=PREFIX)
# Each option's placeholder and help.
_HELP = {
    "name": ("NAME", "The job's name. [default: the index and a hash of the query]"),
    "fields": ("FIELD", "A field to read; repeatable. [default: the text fields]"),
    "size": ("N", "Hits to cluster."),
    "vector_field": ("FIELD", "Compare hits by the embeddings in this field."),
    "search_pipeline": ("NAME", "The search pipeline, or none. [default: the index's own]"),
    "space": ("FILE", "Use the space in this file, from `fit --save`."),
    "model": ("NAME", "What teaches the space: an ONNX model or its folder, field:NAME, or none."),
    "fit_query": ("QUERY", "Use the space of this topic, from `fit --query`."),
    "refit_after": ("AGE", "Refit a space older than this, such as 7d."),
    "refit_below": ("SHARE", "Refit a space that knows less of the hits' words."),
    "tag_documents": (
        None,
        "Also write the clusters to the documents. Never use it where writers set external "
        "versions: they are refused where they show, but they can hide.",
    ),
    "tag_field": ("FIELD", "The field that holds the tags."),
    "adopt_tags": (None, "Take over the tags that another prefix's job of this name wrote."),
    "all": (None, "Assign every document that matches, not only the top hits."),
    "topics": ("FILE", "With --all: assign by this set, from `topics --export`, and learn none."),
    "relearn": (None, "With --all: learn the topics afresh, keeping IDs where they match."),
    "new_only": (None, "With --all: assign only what arrived or changed since the last run."),
    "category_field": ("FIELD", "With --all: learn categories from where this field is filled in."),
    "time_field": ("FIELD", "With --all: count each topic by period of this date field."),
    "period": (None, "The length of a period. [default: by the dates' span]"),
    "notify": ("URL", "Post each new or rising topic once, as JSON, such as to a chat webhook."),
    "namer_url": ("URL", "With --all: send some texts to this chat endpoint, to name the topics."),
    "namer_model": ("NAME", "The language model to ask there."),
    "namer_language": ("NAME", "The language of its names. [default: the texts']"),
    "keep_tags": (None, "Leave the tags on documents that match no more."),
    "slice_size": ("N", "The most documents in one task of --all."),
    "allow_empty": (None, "Accept no hits from a job that had some."),
    "writes_per_second": ("N", "Throttle updates of documents."),
    "lock_seconds": ("N", "How long the lock of a killed run lasts."),
    "method": (None, "How to cluster."),
    "language": ("NAME", "The text's language. [default: identified]"),
    "granularity": ("X", "Above 1 gives more and smaller clusters."),
    "top": ("N", "The most clusters to return."),
    "min_size": ("N", "The fewest hits in a cluster."),
    "subtopics": (None, "Split large topics into sub-topics."),
    "explain": (None, "Show why hits belong together."),
    "wordnet": (None, "Use WordNet's synonyms and broader terms."),
    "lexicon": ("FILE", "Another wordnet, compiled by `unbury lexicon`."),
    "synonyms": ("FILE", "Your synonyms, in Solr's format."),
    "stop_words": ("FILE", "More stop words, one a line."),
    "banned_labels": ("FILE", "Words or phrases that no label may contain, one a line."),
    "tau": ("X", "The least overlap of a pseudo-clique."),
    "delta": ("X", "For cliques: the least cosine of an edge."),
    "weighting": (None, "For cliques: a hit's weight."),
    "terms": (None, "For cliques: a term's weight."),
}
_FLAGS = {"name": "--job", "fields": "--field"}
_FLAGS |= {name: f"--{name}/--no-{name}" for name in ("subtopics", "wordnet")}
_TYPES = Job.__annotations__ | Settings.__annotations__
_TYPES |= {"fields": list[str], "fit_query": str, "model": str}
_TYPES |= dict.fromkeys((*LISTS, "lexicon"), Path)


def option(usage: str, text: str, default: object = None, **limits: Any) -> Any:
    """Takes the option as help shows it, such as "--save FILE". One without a value is a switch."""
    flag, _, placeholder = usage.partition(" ")
    default = default if placeholder else False
    return typer.Option(default, flag, metavar=placeholder or None, help=text, **limits)


def command(*job_options: str) -> Callable[[Command], Command]:
    """Makes a command, whose known errors become one line and an exit code.

    It gets these options of a job, and those that the user set arrive in its `**options`. If it
    takes a `store`, it also gets --url and --prefix, which say where that is.
    """

    def make(function: Command) -> Command:
        own = dict(inspect.signature(function).parameters)
        own.pop("options", None)
        server = _SERVER if own.pop("store", None) else ()

        @wraps(function)
        def run(**values: Any) -> None:
            given = {name: values[name] for name in job_options if values[name] is not None}
            # An option's path must not be resolved against the job file's folder.
            given |= {name: v.absolute() for name, v in given.items() if isinstance(v, Path)}
            given |= {name: values[name] for name in own}
            with exit_on_known_errors(values.get("verbose", False)):
                if not server:
                    return function(**given)
                from unbury.opensearch.connection import connect
                from unbury.opensearch.failures import opensearch_errors
                from unbury.opensearch.store import indices

                with opensearch_errors():
                    function(indices.Store(connect(values["url"]), values["prefix"]), **given)

        # typer finds a command's options in its signature.
        added = [each for each in server if each.name not in own]
        added += (_keyword(name, annotation=job_option(name)) for name in job_options)
        vars(run)["__signature__"] = inspect.Signature([*own.values(), *added])
        run.__annotations__ = {each.name: each.annotation for each in (*own.values(), *added)}
        return run

    return make


def job_option(name: str) -> Any:
    """Returns the annotation that makes a parameter this option."""
    placeholder, text = _HELP[name]
    default = getattr(Job, name, getattr(Settings, name, None))
    if default and not isinstance(default, bool):
        text += f" [default: {default}]"
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    option = typer.Option(flag, metavar=placeholder, help=text, show_default=False)
    return Annotated[_TYPES[name] | None, option]
