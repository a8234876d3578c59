"""Declares the commands' options, and those that several of them share."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unbury.cli.job_options import job_option
from unbury.cli.terminal import exit_on_known_errors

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
