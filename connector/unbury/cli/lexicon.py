"""The commands for the lexicon: `lexicon show` and `lexicon compile`."""

from pathlib import Path
from typing import Annotated

import typer

from unbury.cli.options import AsJson, command, option
from unbury.cli.terminal import say, say_json
from unbury.files import file_errors

lexicon = typer.Typer(no_args_is_help=True, help="Look a word up, or compile another wordnet.")


@lexicon.command()
@command()
def show(
    words: Annotated[list[str], typer.Argument(help="A word or a phrase.")],
    path: Path | None = option("--lexicon FILE", "In place of WordNet 3.0."),
    as_json: AsJson = False,
) -> None:
    """Show a word's senses, commonest first, with their synonyms and broader terms.

    Example: unbury lexicon show pike
    """
    from unbury.core.lexicon.describe import describe
    from unbury.core.lexicon.wordnet import SHIPPED, Lexicon

    table, word = Lexicon.load(path or SHIPPED), " ".join(words)
    senses = describe(table, word)
    if as_json:
        say_json({"word": word, "lexicon": table.name, "senses": senses})
        return
    if not senses:
        say(f"{table.name} does not know {word!r}.")
    for sense in senses:
        say(f"{sense['share']:4.0%}  {sense['lemma']} ({sense['part_of_speech']})")
        for part in ("synonyms", "hypernyms", "related", "broader"):
            if sense[part]:
                say(f"      {part + ':':11}{', '.join(sense[part])}")


@lexicon.command("compile")
@command()
def compile_lexicon(
    folder: Annotated[Path, typer.Argument(help="A wordnet's folder, with data.noun in it.")],
    output: Annotated[Path, typer.Argument(help="The lexicon file to write.")],
) -> None:
    """Compile a wordnet in Princeton's database format, for use with --lexicon.

    Example: unbury lexicon compile /usr/share/wordnet wordnet.npz
    """
    from unbury.core.lexicon.compiler import compile_wordnet
    from unbury.core.lexicon.wordnet import Lexicon

    with file_errors(folder):
        data = compile_wordnet(folder)
    with file_errors(output):
        output.write_bytes(data)
    table = Lexicon.load(output)
    words, synsets = table.size
    say(f"Compiled {table.name}: {words:,} words in {synsets:,} synsets. It is in {output}.")
