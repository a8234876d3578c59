"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_PREFIX = "unbury"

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
