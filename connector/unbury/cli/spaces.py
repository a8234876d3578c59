"""The commands for LSI spaces: `fit`, and `spaces list`, `export` and `delete`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli.job_options import job_options
from unbury.cli.options import DEFAULT_PREFIX, INDEX, AsJson, Prefix, Url
from unbury.cli.tables import ago, taught
from unbury.cli.terminal import connected, say, say_json, say_table, warn
from unbury.errors import InputError
from unbury.files import save_space
from unbury.limits import MAX_DIMENSIONS
from unbury.workflows.jobs.job import Job, read_model
from unbury.workflows.jobs.queries import as_text, read_query

spaces = typer.Typer(no_args_is_help=True, help="List, export or delete the stored spaces.")


@job_options("fields", "language", "model", "search_pipeline")
def fit(
    index: Annotated[str, INDEX],
    query: Annotated[
        str | None, typer.Option("--query", metavar="QUERY", help="Learn only from its hits.")
    ] = None,
    dimensions: Annotated[
        int, typer.Option(min=1, max=MAX_DIMENSIONS, metavar="N", help="The most dimensions.")
    ] = 256,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save it here.")] = None,
    no_store: Annotated[
        bool, typer.Option("--no-store", help="With --save: write nothing to the server.")
    ] = False,
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Learn an LSI space from an index, and store it in the cluster.

    Example: unbury fit news --field title --field body
    """
    with connected(url, prefix) as store:
        from unbury.opensearch.collection import open_collection
        from unbury.workflows.spaces import Recipe, fit_and_store, learn

        if no_store and not save:
            raise InputError("--no-store needs --save FILE, or the space would be lost.")
        topic = None if query is None else read_query(query)
        collection = open_collection(store.client, index, options.get("fields", ()))
        pipeline = options.get("search_pipeline")
        model = read_model(options.get("model", Job.model))
        recipe = Recipe(collection, topic, options.get("language"), dimensions, pipeline, model)
        space = learn(store, recipe) if no_store else fit_and_store(store, recipe)[1]
        for warning in collection.warnings:
            warn(f"unbury: {warning}")
        if save:
            save_space(space, save)
        if as_json:
            facts = {name: getattr(space, name) for name in ("language", "documents", "dimensions")}
            named = {"name": recipe.name, "index": index, "fields": collection.fields}
            say_json(named | facts | {"terms": len(space.terms), "model": space.model})
            return
        places = ([] if no_store else [store.spaces]) + ([str(save)] if save else [])
        say(
            f"Fitted space {recipe.name} on {space.documents:,} documents "
            f"({', '.join(collection.fields)}; {space.language}): {len(space.terms):,} terms, "
            f"{space.dimensions} dimensions, {taught(space.model)}. "
            f"It is in {' and '.join(places)}."
        )
        given = {"--field": "fields" in options, "--language": recipe.language}
        same = [flag for flag, value in (given | {"query as --fit-query": topic}).items() if value]
        if same and not no_store:
            users = "`search` and `run` use" if topic else "`run` uses"
            say(f"{users} it when given the same {' and '.join(same)}.")


@spaces.command("list")
def list_spaces(url: Url = None, prefix: Prefix = DEFAULT_PREFIX, as_json: AsJson = False) -> None:
    """List the spaces stored in the cluster."""
    with connected(url, prefix) as store:
        from unbury.opensearch.store.spaces import list_manifests

        manifests = list_manifests(store)
        if as_json:
            say_json({"spaces": manifests})
            return
        header = ("NAME", "INDEX", "FIELDS", "LANGUAGE", "DOCUMENTS", "KB", "FITTED")
        rows = []
        for m in manifests:
            source = m.name, m.index, ",".join(m.fields), m.language, m.documents
            stored = m.blob.size >> 10, ago(m.fitted), m.model or "none"
            rows.append((*source, *stored, as_text(m.query or "")))
        say_table((*header, "MODEL", "QUERY"), rows)


@spaces.command("export")
def export_space(
    name: Annotated[str, typer.Argument(help="A name from `spaces list`, or the space's index.")],
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Write a stored space to a file, for --space or unbury.load_space.

    Example: unbury spaces export news news.space
    """
    with connected(url, prefix) as store:
        from unbury.workflows.spaces import named_space

        save_space(space := named_space(store, name), file)
        say(f"Wrote the space of {space.documents:,} documents to {file}.")


@spaces.command("delete")
def delete_space(
    name: Annotated[str, typer.Argument(help="The space's name, from `spaces list`.")],
    url: Url = None,
    prefix: Prefix = DEFAULT_PREFIX,
) -> None:
    """Delete a space. The next run that needs it fits it again."""
    with connected(url, prefix) as store:
        from unbury.workflows.spaces import delete_space

        delete_space(store, name)
        say(f"Deleted space {name}.")
