"""A night skips the documents whose tags are settled, and ends as a pass over all of them would."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from opensearchpy import helpers
from tickets import BATTERY, PROBLEMS, tickets

from unbury.errors import UnburyError
from unbury.opensearch.store.records import NO_TOPIC
from unbury.opensearch.tags.values import EMPTY, NO_TAGS, replaced
from unbury.workflows.corrections import Corrections
from unbury.workflows.run_all import assignment
from unbury.workflows.run_all.taxonomy import stored_taxonomy

REFUNDS = {  # so that a topic has sub-topics
    f"refund{key}": ("refund request", f"refund money charged billing {words}")
    for key, words in zip(
        "ab", ("invoice card statement bank", "voucher gift coupon points"), strict=True
    )
}
KINDS = {key: told for key, told in PROBLEMS.items() if key != "refund"} | REFUNDS


class Desk:
    """Tickets behind a filtered alias. It and a lookup change what matches without any write."""

    def __init__(self, site, seed, monkeypatch, **options):
        self.site, self.client, self.draw = site, site.client, random.Random(seed)
        self.alias, self.lookup, self.day = f"{site.index}-open", f"{site.index}-lookup", 1
        self.read, self.options = [], options
        site.create(sources=self.tickets(50), settings={"number_of_shards": 2})
        self.client.indices.create(index=self.lookup, body={"settings": {"number_of_replicas": 0}})
        self.move_the_window()
        self.change_the_category()
        count_hits = assignment.count_hits

        def noting(hits, *rest):
            self.read += [hit["_id"] for hit in hits]
            return count_hits(hits, *rest)

        monkeypatch.setattr(assignment, "count_hits", noting)

    def tickets(self, each, kinds=KINDS):
        made = tickets(each, self.day, kinds)
        return {key: made[key] | {"queue": self.draw.randrange(20)} for key in made}

    def night(self, **options):
        urgent = {"terms": {"queue": {"index": self.lookup, "id": "urgent", "path": "queues"}}}
        job = {"index": self.alias, "query": "*", "all": True, "size": 20, "time_field": "at"}
        job["categories"] = [{"label": "Urgent", "query": urgent}]
        self.read.clear()
        return self.site.run(**job | self.options | options)

    def assert_is_as_after_a_full_pass(self, report):
        state, taxonomy = stored_taxonomy(self.site.store, self.site.index)
        self.client.indices.refresh(index=self.site.index)
        hits, (urgent,) = self.site.hits(), taxonomy.by_query
        periods = {}
        for hit, finest in zip(hits, taxonomy.assign(hits), strict=True):
            source = hit["_source"]
            finest = urgent if source["queue"] == self.urgent else finest
            if source["queue"] != self.closed:
                periods.setdefault(source["at"][:10], Counter())[finest] += 1
            elif self.options.get("keep_tags"):
                continue
            else:
                finest = NO_TOPIC
            wanted = replaced(self.site.index, NO_TAGS, taxonomy.tags[finest])
            assert source.get("clusters", EMPTY) == wanted, hit["_id"]
        total, counts = sum(periods.values(), Counter()), state.assigned.counts
        # A resumed run counts by tags, which do not show hidden topics.
        seen = Counter if state.runs[1].outcome == "ok" else taxonomy.sizes
        assert +seen(counts.total) == seen(total) and report["hits"] == total.total()
        if not self.options.get("keep_tags"):
            assert {day: +seen(each) for day, each in counts.periods.items()} == {
                day: seen(each) for day, each in periods.items()
            }

    def some(self, number):
        return self.draw.sample(sorted(self.site.sources()), number)

    def topics(self):
        return stored_taxonomy(self.site.store, self.site.index)[1].topic_set.topics

    def correct(self, correction, *arguments):
        with suppress(UnburyError):  # as after a run that was killed
            correction(Corrections(self.site.store, self.site.index), *arguments)

    def arrive(self):
        self.day += 1
        self.site.put(self.tickets(1) | self.tickets(1, {"odd": ("?", "a b c d e f")}))

    def bring_a_new_topic(self):
        self.day += 1
        self.site.put(self.tickets(15, BATTERY))

    def edit(self):
        texts = [*tickets(1).values(), {"title": "?", "text": "?"}]
        edits = [self.draw.choice([*texts, {"queue": self.closed}]) for _ in range(4)]
        edits.append({"clusters": EMPTY})
        for key, edit in zip(self.some(5), edits, strict=True):
            self.client.update(index=self.site.index, id=key, body={"doc": edit})

    def delete(self):
        actions = ({"_op_type": "delete", "_id": key} for key in self.some(5))
        helpers.bulk(self.client, actions, index=self.site.index)

    def move_the_window(self):
        self.closed = self.draw.randrange(20)
        others = {"bool": {"must_not": {"term": {"queue": self.closed}}}}
        self.client.indices.put_alias(
            index=self.site.index, name=self.alias, body={"filter": others}
        )

    def change_the_category(self):
        self.urgent = self.draw.randrange(20)
        self.client.index(index=self.lookup, id="urgent", body={"queues": [self.urgent]})

    def restore(self):
        """Like a snapshot, this brings back old tags under sequence numbers that were passed."""
        sources = self.site.sources()
        first, second = self.some(2)
        sources[first]["clusters"] = sources[second].get("clusters", EMPTY)
        self.client.indices.delete(index=self.site.index)
        tags = {"clusters": {"properties": {name: {"type": "keyword"} for name in EMPTY}}}
        body = {"settings": {"number_of_shards": 2}, "mappings": {"properties": tags}}
        self.site.create(sources=sources, **body)
        self.move_the_window()

    def pin(self):
        label = f"label {self.draw.randrange(10**6)}"
        self.correct(Corrections.pin, self.draw.choice(self.topics()).id, label)

    def hide(self):
        topics = self.topics()
        children = [child for topic in topics for child in topic.children]
        self.correct(Corrections.hide, self.draw.choice(children or topics).id)

    def merge(self):
        first, second = self.draw.sample(self.topics(), 2)
        self.correct(Corrections.merge, first.id, second.id)

    def move(self):
        self.correct(Corrections.move, self.some(1), self.draw.choice(self.topics()).id)

    def undo(self):
        self.correct(Corrections.undo)

    def run_for_the_new(self):
        self.night(new_only=True)

    def kill_a_run(self):
        writes = self.draw.randint(1, 8)

        def observe(url, body, send):
            nonlocal writes
            answer, writes = send(), writes - (url == "/_bulk")
            if url == "/_bulk" and not writes:
                raise KeyboardInterrupt
            return answer

        with self.site.watching(observe), suppress(KeyboardInterrupt):
            self.night(lock_seconds=5)


USUAL = [Desk.arrive, Desk.edit, Desk.delete, Desk.move_the_window, Desk.change_the_category]
RARE = [Desk.bring_a_new_topic, Desk.restore, Desk.pin, Desk.hide, Desk.merge, Desk.move, Desk.undo]
RARE += [Desk.run_for_the_new, Desk.kill_a_run, Desk.kill_a_run]


@pytest.mark.parametrize("seed", range(2))
def test_every_night_ends_as_a_full_pass_would(site, monkeypatch, seed):
    desk, short_nights = Desk(site, seed, monkeypatch), 0
    desk.night()
    for rare in desk.draw.sample(RARE, len(RARE)):
        for events in ([rare, *desk.draw.sample(USUAL, 2)], desk.draw.sample(USUAL, 3)):
            for event in desk.draw.sample(events, len(events)):
                event(desk)
            desk.assert_is_as_after_a_full_pass(report := desk.night())
            short_nights += 2 * len(desk.read) < report["hits"]
    assert short_nights >= len(RARE) / 2


def test_a_night_reads_the_written_and_the_untagged_until_a_topic_changes(site, monkeypatch):
    desk = Desk(site, 0, monkeypatch)
    desk.night()
    desk.arrive()
    matches = {k: source for k, source in site.sources().items() if source["queue"] != desk.closed}
    untagged = [key for key, source in matches.items() if "clusters" not in source]
    tags = desk.night()["tags"]
    assert sorted(desk.read) == sorted(untagged) and len(untagged) < 15
    assert tags["tagged"] + tags["unchanged"] == len({key for _, key, _ in site.tags()})
    desk.bring_a_new_topic()
    assert desk.night()["hits"] == len(desk.read)


def test_kept_tags_are_brought_up_to_date_when_their_documents_return(site, monkeypatch):
    desk = Desk(site, 0, monkeypatch, keep_tags=True)
    desk.night()
    for event in (Desk.move_the_window, Desk.pin, Desk.move_the_window):
        event(desk)
        desk.assert_is_as_after_a_full_pass(desk.night())
