"""The commands for LSI spaces: `fit`, and `spaces list`, `export` and `delete`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from unbury.cli.options import INDEX, AsJson, Store, command, option
from unbury.cli.tables import ago, taught
from unbury.cli.terminal import say, say_json, say_table, warn
from unbury.errors import InputError
from unbury.files import save_space
from unbury.limits import MAX_DIMENSIONS
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.queries import EVERYTHING, as_text

spaces = typer.Typer(no_args_is_help=True, help="List, export or delete the stored spaces.")


@command("fields", "language", "model", "search_pipeline")
def fit(
    store: Store,
    index: Annotated[str, INDEX],
    query: str | None = option("--query QUERY", "Learn only from its hits."),
    dimensions: int = option("--dimensions N", "The upper limit.", 256, min=1, max=MAX_DIMENSIONS),
    save: Path | None = option("--save FILE", "Also save it here."),
    no_store: bool = option("--no-store", "With --save: write nothing to the server."),
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Learn an LSI space from an index, and store it in the cluster.

    Example: unbury fit news --field title --field body
    """
    from unbury.opensearch.collection import open_collection
    from unbury.workflows.spaces import Recipe, fit_and_store, learn

    if no_store and not save:
        raise InputError("--no-store needs --save FILE, or the space would be lost.")
    job = Job.of(index=index, query=EVERYTHING, fit_query=query, **options)
    collection = open_collection(store.client, index, job.fields)
    recipe = Recipe.of(job, collection, dimensions)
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
    given = {"--field": job.fields, "--language": recipe.language, "query as --fit-query": query}
    same = [flag for flag, value in given.items() if value]
    if same and not no_store:
        users = "`search` and `run` use" if query else "`run` uses"
        say(f"{users} it when given the same {' and '.join(same)}.")


@spaces.command("list")
@command()
def list_spaces(store: Store, as_json: AsJson = False) -> None:
    """List the spaces stored in the cluster."""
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
@command()
def export_space(
    store: Store,
    name: Annotated[str, typer.Argument(help="A name from `spaces list`, or the space's index.")],
    file: Annotated[Path, typer.Argument(help="The file to write.")],
) -> None:
    """Write a stored space to a file, for --space or unbury.load_space.

    Example: unbury spaces export news news.space
    """
    from unbury.workflows.spaces import named_space

    save_space(space := named_space(store, name), file)
    say(f"Wrote the space of {space.documents:,} documents to {file}.")


@spaces.command("delete")
@command()
def delete_space(
    store: Store, name: Annotated[str, typer.Argument(help="The space's name, from `spaces list`.")]
) -> None:
    """Delete a space. The next run that needs it fits it again."""
    from unbury.workflows.spaces import delete_space

    delete_space(store, name)
    say(f"Deleted space {name}.")
