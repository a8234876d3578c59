"""Reads a wordnet in Princeton's database format through nltk, and packs it as a lexicon."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from unbury.core.lexicon.wordnet import PARTS_OF_SPEECH, Lexicon, MainSense, Synset, pack
from unbury.core.text.characters import fold
from unbury.core.text.language import stem
from unbury.core.text.stop_words import weak_words
from unbury.errors import InputError

_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_NEEDED = [f"{kind}.{suffix}" for kind in ("data", "index") for suffix in _SUFFIXES.values()]
_OPTIONAL = ["cntlist.rev", *(f"{suffix}.exc" for suffix in _SUFFIXES.values())]
_COMMON_ENDINGS = [("s", ""), ("ies", "y"), ("men", "man"), ("ed", "e"), ("ing", "e")]
_SURE_SHARE = 0.8
# Beside a sure word, a well-counted one needs a smaller share: "film" in a list with "movie".
_LIKELY_SHARE, _PER_USE = 0.5, 0.02


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "") -> None:
        """nltk would look for its stock corpus here, to map other languages onto this one."""


def compile_wordnet(folder: Path) -> bytes:
    """A lexicon file's bytes, from the folder that holds data.noun, index.noun and the rest."""
    for name in _NEEDED:
        if not (folder / name).is_file():
            raise InputError(
                f"{folder} holds no wordnet: {name} is missing. Give the folder with data.noun "
                "and index.noun in it, such as /usr/share/wordnet or nltk_data/corpora/wordnet."
            )
    try:
        with _opened(folder) as reader:
            return _read(reader)
    except (WordNetError, UserWarning, ValueError, LookupError, StopIteration) as error:
        raise InputError(f"The wordnet in {folder} is damaged: {error}") from error


@contextmanager
def _opened(folder: Path) -> Iterator[Any]:
    """Reads from a copy: nltk refuses linked files, and wants some that not every wordnet has."""
    with TemporaryDirectory() as copy, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # nltk only warns of a missing synset
        warnings.filterwarnings("ignore", "The multilingual functions")
        for name in _NEEDED + _OPTIONAL:
            Path(copy, name).touch()
            if (folder / name).exists():
                shutil.copyfile(folder / name, Path(copy, name))
        Path(copy, "lexnames").write_text("".join(f"{n} {n} 0\n" for n in range(100)))
        nltk.data.path.append(copy)
        try:
            yield _Reader(copy, None)
        finally:
            nltk.data.path.remove(copy)


def _read(reader: Any) -> bytes:
    found = [synset for part in PARTS_OF_SPEECH for synset in reader.all_synsets(part)]
    numbers = {synset: number for number, synset in enumerate(found)}
    uses = {key: int(count) for key, _, count in map(str.split, _lines(reader, "cntlist.rev"))}
    senses: dict[str, list[tuple[int, int]]] = {}
    for part in PARTS_OF_SPEECH:
        for name in reader.all_lemma_names(part):
            lemmas = reader.lemmas(name, part)
            counted = {numbers[lemma.synset()]: uses.get(lemma.key(), 0) for lemma in lemmas[::-1]}
            senses.setdefault(fold(_spaced(name)), []).extend(reversed(counted.items()))
    notice = takewhile(lambda line: line.startswith(" "), _lines(reader, "data.noun"))
    about: dict[str, Any] = {
        "name": f"WordNet {reader.get_version() or '(version unknown)'}",
        "licence": "\n".join(line.strip().lstrip("0123456789").strip() for line in notice),
        "endings": {part: reader.MORPHOLOGICAL_SUBSTITUTIONS[part] for part in PARTS_OF_SPEECH},
        "irregular": {
            part: {
                _spaced(form): _spaced(",".join(bases))
                for form, *bases in map(str.split, _lines(reader, f"{suffix}.exc"))
            }
            for part, suffix in _SUFFIXES.items()
        },
    }
    synsets = [_plain(synset, numbers) for synset in found]
    draft = Lexicon.load(BytesIO(pack({**about, "ideas": {}}, synsets, senses)))
    inflected = (
        lemma.removesuffix(base) + ending
        for lemma in senses
        for ending, base in _COMMON_ENDINGS
        if lemma.endswith(base)
    )
    forms = {*senses, *inflected, *(form for part in about["irregular"].values() for form in part)}
    return pack({**about, "ideas": _main_senses(draft, sorted(forms))}, synsets, senses)


def _main_senses(lexicon: Lexicon, forms: list[str]) -> dict[str, int]:
    """The words that can count as one with another, whatever the context."""
    by_synset: dict[int, dict[str, int]] = {}
    for form in forms:
        if (
            form.isalpha()
            and form not in weak_words("english")
            and (senses := lexicon.senses(form))
        ):
            main = senses[0]
            uses = lexicon.uses(main.lemma)[main.synset]
            # A short word that was never counted is as likely an abbreviation or a name.
            attested = uses > 0 or (len(main.lemma) > 4 and main.part_of_speech == "n")
            sure = main.share >= _SURE_SHARE and attested and len(main.lemma) > 2
            likely = uses > 2 and main.share >= max(_LIKELY_SHARE, _SURE_SHARE - uses * _PER_USE)
            if sure or (likely and main.part_of_speech == "n"):
                code = MainSense(main.synset, sure, lexicon.is_proper(main)).stored()
                by_synset.setdefault(main.synset, {})[form] = code
    joinable = (words for words in by_synset.values() if len({*stem([*words], "english")}) > 1)
    return {form: code for words in joinable for form, code in words.items()}


def _plain(synset: Any, numbers: dict[Any, int]) -> Synset:
    forms = (
        form.synset()
        for lemma in synset.lemmas()
        for form in lemma.derivationally_related_forms() + lemma.pertainyms()
    )
    return Synset(
        words=[_spaced(name) for name in synset.lemma_names()],
        part_of_speech=synset.pos().replace("s", "a"),
        field=int(synset.lexname()),
        hypernyms=sorted(numbers[s] for s in synset.hypernyms() + synset.instance_hypernyms()),
        related=sorted({numbers[s] for s in (*forms, *synset.topic_domains())}),
    )


def _lines(reader: Any, name: str) -> list[str]:
    with reader.open(name) as stream:
        return [line for line in stream.read().splitlines() if line.strip()]


def _spaced(name: str) -> str:
    return name.replace("_", " ")
