"""Collections whose topics share no word, for the tests of topic sets."""

import random
from collections import Counter


def word(kind, number):
    syllables = (c + v for c in "bdfgkmprtz" for v in "aiou")
    parts = list(syllables)
    return parts[kind // 40] + parts[kind % 40] + parts[number // 40] + parts[number % 40] + "x"


def documents_on(kinds, each, seed=0):
    """Each holds six of its topic's ten words."""
    draw = random.Random(seed)
    documents = [
        {
            "id": f"{seed}n{kind}n{n}",
            "kind": kind,
            "text": " ".join(word(kind, number) for number in draw.sample(range(10), 6)),
        }
        for kind in kinds
        for n in range(each)
    ]
    draw.shuffle(documents)
    return documents


def flat(topics):
    return [each for topic in topics for each in (topic, *topic.children)]


def topic_of(topic_set, documents):
    """The one that nine in ten of these documents get; None if that is none."""
    [(path, size)] = Counter(path[:1] for path in topic_set.assign(documents)).most_common(1)
    assert size >= 0.9 * len(documents)
    return path[0] if path else None
