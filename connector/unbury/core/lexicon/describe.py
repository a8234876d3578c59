"""What a lexicon knows of a word, as plain values."""

from typing import Any

from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.wordnet import PARTS_OF_SPEECH, Lexicon
from unbury.core.text.characters import fold


def describe(lexicon: Lexicon, word: str) -> list[dict[str, Any]]:
    """Its senses, commonest first."""
    described, over = [], categories(lexicon).over
    for sense in lexicon.senses(" ".join(fold(word).replace("_", " ").split())):
        synset, lemma = lexicon.synset(sense.synset), lexicon.spelling(sense)
        related = dict.fromkeys(lexicon.synset(number).words[0] for number in synset.related)
        described.append(
            {
                "lemma": lemma,
                "part_of_speech": PARTS_OF_SPEECH[sense.part_of_speech],
                "share": round(sense.share, 3),
                "synonyms": [other for other in synset.words if other != lemma],
                "hypernyms": [lexicon.synset(number).words[0] for number in synset.hypernyms],
                "related": [other for other in related if other != lemma],
                "broader": [kind for kind in over(sense.synset) if kind != lemma],
            }
        )
    return described
