"""The words that say nothing of a text's subject."""

import re
from collections.abc import Iterable
from functools import cache
from string import ascii_lowercase

import stopwords

from unbury.core.text.characters import fold
from unbury.core.text.language import TONAL, code_of

# What the published lists lack.
_MORE = {
    "english": "will may might must shall just also via etc whether however instead either neither "
    "thus therefore yet although though unless whose within upon among since",
    "nepali": "र छ छन् हो यो त्यो एक पनि तर मा को का की ले लाई बाट भएको गर्न थियो लागि",
    "serbian": "i u je da se na za su sa od a o ne to iz koji kao ili ali će što po do "
    "и у је да се на за су са од а о не то из који као или али ће што по до",
    "tamil": "ஒரு மற்றும் இந்த அந்த இது அது என்று என என்ற உள்ள அல்லது ஆனால் மேலும் அவர் இல்லை",
    "ukrainian": "і й та в у на не з із що це як до за але для від по є",
    "vietnamese": "và của là có các những một được trong cho với không này đã để khi từ ở thì rất "
    "cũng như sẽ đang bị về tại trên ra vào nhưng mà",
    "yiddish": "דער די דאָס דעם און אין איז פֿון צו אַ אַן מיט ניט נישט אויף זיך ער זי עס וואָס פֿאַר",
}
_PARTICLES = {"up", "down", "out", "off"}  # they end names, as in "top up"
_SHORT = 3  # letters; a long list's words of this length are function words

# No label, even in a title that is too short for its language to be identified.
ARTICLES = frozenset(
    re.findall(
        r"\w+",
        "the der die das dem ein eine und le la les un une du des de el los las "
        "del una il lo gli het een och",
    )
)
# In scripts that are cut into pairs: particles, and pieces of the commonest endings.
GRAMMAR = re.compile(
    "[ぁ-ゖ]|.?[のはがをにでへ]|[のはがをにでへ].|.?[的了]|[的了].|.[를는]"
    "|です|ます|まし|ませ|せん|した|して|する|った|って|ない|いる|いま|ある|あり|りま|しま|から|こと"
    "|れる|られ|れて|てい|され|しい|なり|なる|もの|よう|とい|いう|たい|たり|ても|とも|だっ|かっ"
    "|습니|니다|[했있었았였겠없]습|[합입됩]니|에서|으로|에게|했다|한다|있다|이다|하고|하여"
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded. The lists are short on purpose: long ones hold content words."""
    language = language.partition("-")[0]
    words = _MORE.get(language, "").split()
    if language == TONAL:
        return frozenset(words)
    if language in stopwords.languages():
        words += stopwords.get_stopwords(language)
    if language == "english":
        return _folded(words) - _PARTICLES
    listed = _long_list(language)
    return _folded(words + ([word for word in listed if len(word) <= _SHORT] if words else listed))


@cache
def weak_words(language: str) -> frozenset[str]:
    """A long list: these words count in texts, but make poor labels."""
    return _folded([*_long_list(language) * (language != TONAL), *ascii_lowercase])


def _long_list(language: str) -> list[str]:
    import stopwordsiso

    return list(stopwordsiso.stopwords(code_of(language)))


def _folded(entries: Iterable[str]) -> frozenset[str]:
    """An apostrophe parts two tokens, so "don't" yields "don" and "t"."""
    parts = [part for entry in entries for part in entry.split("'") if part]
    # A token keeps its length when folded, so its ß stays.
    return frozenset([*map(fold, parts), *("ß".join(map(fold, p.split("ß"))) for p in parts)])
