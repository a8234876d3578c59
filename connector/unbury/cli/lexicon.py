"""The commands for the lexicon: `lexicon show` and `lexicon compile`."""

from pathlib import Path

import click

from unbury.cli.options import AS_JSON
from unbury.cli.terminal import exit_on_known_errors, say, say_json
from unbury.files import file_errors

lexicon = click.Group("lexicon", help="Look a word up, or compile another wordnet.")


@lexicon.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...", help="A word or a phrase.")
@click.option("--lexicon", "path", type=Path, metavar="FILE", help="In place of WordNet 3.0.")
@AS_JSON
def show(words: tuple[str, ...], path: Path | None, as_json: bool) -> None:
    """Show a word's senses, commonest first, with their synonyms and broader terms.

    Example: unbury lexicon show pike
    """
    with exit_on_known_errors():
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
@click.argument("folder", type=Path, help="A wordnet's folder, with data.noun in it.")
@click.argument("output", type=Path, help="The lexicon file to write.")
def compile_lexicon(folder: Path, output: Path) -> None:
    """Compile a wordnet in Princeton's database format, for use with --lexicon.

    Example: unbury lexicon compile /usr/share/wordnet wordnet.npz
    """
    with exit_on_known_errors():
        from unbury.core.lexicon.compiler import compile_wordnet
        from unbury.core.lexicon.wordnet import Lexicon

        with file_errors(folder):
            data = compile_wordnet(folder)
        with file_errors(output):
            output.write_bytes(data)
        table = Lexicon.load(output)
        words, synsets = table.size
        say(f"Compiled {table.name}: {words:,} words in {synsets:,} synsets. It is in {output}.")
