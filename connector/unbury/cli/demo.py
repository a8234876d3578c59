"""`unbury demo`: the whole job on real text, with nothing to set up."""

from unbury.cli.options import command, option
from unbury.cli.terminal import say
from unbury.errors import InputError, needs_extra
from unbury.web.options import Options


@command()
def demo(
    keep: bool = option("--keep", "Serve the page until Ctrl-C."),
    url: str | None = option("--url URL", "Use this server, in a temporary index."),
) -> None:
    """Start a throw-away OpenSearch, cluster real documents, and show what was written.

    The first run downloads OpenSearch and Java from conda-forge, and a model from Hugging Face.
    OPENSEARCH_URL is never used.

    Example: unbury demo --keep
    """
    if url is not None and not url.strip():  # an empty URL would mean OPENSEARCH_URL
        raise InputError("--url is empty.")
    if keep:
        with needs_extra("serve"):
            from unbury.web.server import serve
    from unbury.cli.tour import tour_at

    with tour_at(url) as tour:
        tour.show_search()
        tour.show_whole_index()
        if keep:  # with --edit on a user's server, it could edit other jobs
            serve(tour.url, Options(edit=tour.own_node), port=0, ready=tour.invite)
    done = "Removed the index, its jobs and its space." if url else "Stopped the node."
    say("", done if keep else f"{done} With --keep it stays up, and serves a web page.")
