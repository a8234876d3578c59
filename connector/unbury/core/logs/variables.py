"""Learns which plain words of log lines are variables: the names of users, hosts or tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b

from unbury.core.logs.lines import VALUE, VARIABLE, Shape, is_trouble
from unbury.core.logs.words import WORDS
from unbury.core.text.language import DEFAULT
from unbury.core.text.stop_words import stop_words

# How many different words a place must have had, by what suggests a name there.
_AS_NAME, _AFTER_PREPOSITION, _ANYWHERE, _IN_ERROR = 3, 5, 8, 16
_LEAST_CONTEXT = 3  # words, where nothing suggests a name


def key_of(*words: object) -> str:
    """Returns a hash, because keys are stored and must show no word of any line."""
    return blake2b(ascii(words).encode(), digest_size=8).hexdigest()


def learn_places(shapes: Iterable[Shape]) -> dict[str, Shape]:
    """Finds the places that hold a variable, and maps each one's key to the words before it.

    A place is known by all the words before it and some after.
    """
    places: dict[str, Shape] = {}
    starts: set[Shape] = set()
    families: list[tuple[Shape, set[Shape]]] = [((), set(shapes))]
    while families:
        start, rests = families.pop()
        for after in _variable_contexts(start, rests):
            places[key_of(start, after)] = start
            starts.add(start)
        following: dict[Shape, set[Shape]] = defaultdict(set)
        stayed = set()
        for rest in filter(None, rests):
            extended = _extended(start, rest, places if start in starts else ())
            following[extended].add(rest[1:])
            if extended != start:
                stayed.add(rest)
        # A run of variables leaves the start as it was, so its lines rejoin the others there.
        if again := following.pop(start, None):
            families.append((start, stayed | again))
        else:
            families += [family for family in following.items() if len(family[1]) > 1]
    return places


def _variable_contexts(start: Shape, rests: set[Shape]) -> Iterator[Shape]:
    """What follows the next word in the lines with this start, where that word varies enough."""
    if len({rest[0] for rest in rests if rest}) < _AS_NAME - 1:
        return
    seen: dict[Shape, set[str]] = defaultdict(set)
    least: dict[Shape, int] = {}
    for rest in filter(None, rests):
        for after, needed in _contexts(start, rest):
            seen[after].add(rest[0])
            least[after] = min(needed, least.get(after, needed))
    for after, words in seen.items():
        # Where a number or an ID has stood, one name is proof enough.
        if len(words) + (VARIABLE in words and least[after] == _AS_NAME) >= least[after]:
            yield after


def generalised(shape: Shape, places: Collection[str], starts: Collection[Shape] | None) -> Shape:
    """Turns the words at these places into variables. Knowing their `starts` saves hashing."""
    start: Shape = ()
    for at in range(len(shape) if places else 0):
        start = _extended(start, shape[at:], places if starts is None or start in starts else ())
    return start if places else shape


def _extended(start: Shape, rest: Shape, places: Collection[str]) -> Shape:
    word = rest[0]
    if places and word != VARIABLE:
        keys = (key_of(start, after) for after, _ in _contexts(start, rest))
        word = VARIABLE if any(key in places for key in keys) else word
    return start if word == VARIABLE and start[-1:] == (VARIABLE,) else (*start, word)


def _contexts(start: Shape, rest: Shape) -> Iterator[tuple[Shape, int]]:
    """Yields each context in which the next word may be a variable, and the variants it needs."""
    word, before = rest[0], "".join(start[-1:]).lower()
    if word != VARIABLE and not _may_be_name(word.removeprefix(VALUE).lower()):
        return
    is_error = any(map(is_trouble, start + rest))
    if word.startswith(VALUE) or before in WORDS["before_name"]:
        yield rest[1:2], _AS_NAME
    elif before in WORDS["prepositions"] and (rest[1:2] == ("from",) or not is_error):
        yield rest[1:2], _AS_NAME if rest[1:2] == ("from",) else _AFTER_PREPOSITION
    elif word == VARIABLE:
        yield rest[1:2], _ANYWHERE
    names_the_error = is_error and (before in ("", "to", VARIABLE) or is_trouble(before))
    if len(start + rest) > _LEAST_CONTEXT and not names_the_error:
        is_doubtful = is_error and before not in WORDS["prepositions"]
        yield ("", *rest[1:]), _IN_ERROR if is_doubtful else _ANYWHERE


def _may_be_name(word: str) -> bool:
    is_state = word in WORDS["states"] or (len(word) > 5 and word.endswith(("ed", "ing")))
    return not (is_state or is_trouble(word) or word in stop_words(DEFAULT))
