"""Small made-up result lists with plain topics."""

import random

TOPICS = {
    "car": "sedan engine dealer horsepower coupe gearbox chassis showroom",
    "cat": "rainforest predator prey habitat spotted wildlife cubs conservation",
    "console": "atari cartridge joystick videogame emulator arcade controller pixels",
}


def topic_hits(each=8, seed=0, topics=TOPICS, words=4, joiner=" "):
    """The topics take turns by rank. An ID is the topic's name and a number."""
    rng = random.Random(seed)
    hits = []
    for number in range(each):
        for name, vocabulary in topics.items():
            lead, *rest = vocabulary.split()
            text = joiner.join([lead, *rng.sample(rest, words - 1)])
            hits.append({"id": f"{name}-{number}", "title": "", "text": text})
    return hits


def nested_hits():
    parts = {
        "sea.a": "sailing mast keel rudder regatta anchor",
        "sea.b": "diving scuba reef snorkel wetsuit coral",
        "air.a": "glider thermal cockpit runway altitude wings",
        "air.b": "balloon burner basket helium ballast drift",
        **{f"other{n}": " ".join(f"w{n}{letter}" for letter in "abcdef") for n in range(6)},
    }
    shared = {"sea": "ocean harbour saltwater tide", "air": "sky clouds flight pilot"}
    hits = topic_hits(14, topics=parts, words=3)
    return [{**hit, "title": shared.get(hit["id"][:3], "")} for hit in hits]


def topics_of(cluster):
    return {name.split("-")[0] for name in cluster.ids}


def assert_topics_found(result, names=TOPICS, each=8):
    """Each topic is one of the first clusters, pure and nearly whole."""
    first = result.clusters[: len(names)]
    assert sorted(sorted(topics_of(cluster)) for cluster in first) == sorted([n] for n in names)
    assert min(len(cluster.ids) for cluster in first) >= 0.75 * each


def everything(clusters):
    return [each for cluster in clusters for each in (cluster, *cluster.children)]


def shown_words(result):
    phrases = (phrase for c in everything(result.clusters) for phrase in (c.label, *c.phrases))
    return {word for phrase in phrases for word in phrase.lower().split()}
