"""Seeded documents on three senses of "jaguar", and a request that clusters them."""

import random

SENSES = {
    "car": "sports car, engine, sedan, dealer, horsepower, gearbox, luxury, coupe, wheels, brakes",
    "cat": "big cat, jungle, prey, habitat, predator, spots, cubs, rainforest, claws, wildlife",
    "team": "football team, quarterback, season, coach, touchdown, stadium, playoffs, draft, fans",
}
GERMAN = "Raubkatze, Regenwald, Beute, Fell, Lebensraum", "Motor, Getriebe, Wagen, Bremse, Reifen"
FILLER = "recipe, flour, oven, garden, violin, harbour, glacier, chess, pottery, bridge, comet"
HOSTILE = '</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">'


def documents():
    chance = random.Random(0)

    def words(pool, count):
        return chance.sample(pool.split(", "), count)

    found = {}
    for number in range(30):
        for sense, pool in SENSES.items():
            first, second, *rest = words(pool, 7)
            found[f"{sense}{number}"] = {
                "title": f"Jaguar {first} and {second}",
                "text": "The jaguar is known for the " + " and the ".join(rest[: 3 + number % 3]),
                "lang": "English",
                "parts": [{"a.b": first}, {"a.b": [second, *rest]}],
            }
        found[f"other{number}"] = {"title": "Notes", "text": " or the ".join(words(FILLER, 4))}
    for number in range(12):
        text = " und die ".join(words(GERMAN[number % 2], 4))
        found[f"de{number}"] = {"title": "Panthera", "text": text, "lang": "German"}
    found["odd"] = {"title": "Panthera", "text": "jungle, prey, habitat", "lang": "Gibberish"}
    return found


def request(**changes):
    return {
        "search_request": {"query": {"match": {"text": "jaguar"}}, "size": 100},
        "query_hint": "jaguar",
        "field_mapping": {"title": ["_source.title"], "content": ["_source.text"]},
    } | changes


def senses(cluster):
    return {name.rstrip("0123456789") for name in cluster["documents"]}
