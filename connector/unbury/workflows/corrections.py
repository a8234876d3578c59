"""People's corrections of a job's topics. Documents follow at the job's next run."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from unbury.core.topic_set.api import TopicSet
from unbury.errors import InputError, UnburyError, unknown
from unbury.opensearch.store.blobs import write_blob
from unbury.opensearch.store.clusters import read_clusters, write_clusters
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import Counts, JobState
from unbury.results import BuriedReason
from unbury.workflows.jobs.categories import checked_label
from unbury.workflows.journal import Journal
from unbury.workflows.report import Subject, cluster_documents
from unbury.workflows.run_all.describing import describe
from unbury.workflows.run_all.filtering import recorded_filters
from unbury.workflows.run_all.taxonomy import Taxonomy, load_taxonomy
from unbury.workflows.upkeep import locked_journal


def pin(store: Store, job: str, cluster_id: str, label: str | None) -> None:
    """Fixes a cluster's label, or with None frees it."""
    label = None if label is None else checked_label(label)
    with locked_journal(store, job) as journal:
        # A subject may share a topic's label, and the set itself tells subjects apart.
        if label and any(topic.id == cluster_id for topic in journal.state.topics):
            _check_label_is_free(journal.state, cluster_id, label)
        if journal.state.assigned:
            _correct(journal, [cluster_id], lambda topics: topics.pin(cluster_id, label))
        else:
            _pin_in_list(journal, cluster_id, label)


def merge(store: Store, job: str, survivor: str, others: Sequence[str]) -> None:
    with locked_journal(store, job) as journal:
        _correct(journal, [survivor, *others], lambda topics: topics.merge(survivor, *others))


def hide(store: Store, job: str, topic_id: str, hidden: bool = True) -> None:
    with locked_journal(store, job) as journal:
        _correct(journal, [topic_id], lambda topics: topics.hide(topic_id, hidden))


def _check_label_is_free(state: JobState, key: str, label: str) -> None:
    categories = state.learnt.by_query if state.learnt and state.assigned else {}
    if label.casefold() in map(str.casefold, categories.values()):
        raise InputError(f"{label!r} is the label of one of this job's categories.")
    shown = {topic.id: topic.label for topic in state.topics if not topic.absent} | state.pins
    for other, taken in shown.items():
        if other != key and taken.casefold() == label.casefold():
            raise InputError(f"{label!r} is the label of {other}. Pin another on that first.")


def _pin_in_list(journal: Journal, key: str, label: str | None) -> None:
    state = journal.state
    topics = {topic.id: topic for topic in state.topics}
    if (topic := topics.get(key)) is None:
        raise unknown("cluster", key, topics)
    if label and topic.absent:
        fate = f"has merged into {topic.merged_into}" if topic.merged_into else "is gone"
        raise InputError(f"The cluster {key} {fate}, so a label on it would show nowhere.")
    pins = {other: pinned for other, pinned in (state.pins | {key: label}).items() if pinned}
    journal.note_pins(pins)
    change = {"label": label or topic.label, "pinned": bool(label)}
    for cluster in read_clusters(journal.lock.store, state.job):
        if cluster["cluster_id"] == key:
            if cluster["label"] != change["label"]:
                cluster["coverage"] = None  # only a run has the members' text to measure it on
            write_clusters(journal.lock, [cluster | change])


def _correct(journal: Journal, ids: list[str], correct: Callable[[TopicSet], TopicSet]) -> None:
    """Edits the stored set and republishes it. The counts of merged topics go to `ids[0]`."""
    lock, state = journal.lock, journal.state
    if not (state.learnt and state.assigned):
        raise InputError(
            f"Only a topic set can be corrected that way, and {state.job} has none until a run "
            "with --all has finished."
        )
    learnt, assigned = state.learnt, state.assigned
    if state.unfinished_pass and state.unfinished_pass.fingerprint != assigned.progress.fingerprint:
        raise UnburyError(
            f"The last run of {state.job} stopped before it had counted its topics, so they cannot "
            "be corrected yet. Run the job again first."
        )
    for key in learnt.by_query.keys() & ids:
        raise InputError(f"{key} is the category {learnt.by_query[key]!r}. Edit the job file.")
    if not (before := load_taxonomy(lock.store, learnt.blob, learnt.by_query)):
        raise UnburyError(f"This job's topic set is gone from {lock.store.spaces}.")
    after = Taxonomy(correct(before.topic_set), learnt.by_query)
    survivors = dict.fromkeys(before.paths.keys() - after.paths.keys(), ids[0])

    def moved(counts: Mapping[str, int]) -> dict[str, int]:
        return sum((Counter({survivors.get(k, k): n}) for k, n in counts.items()), Counter[str]())

    def hidden(taxonomy: Taxonomy) -> set[str]:
        """Returns the IDs of the hidden topics."""
        return {key for key, topic in taxonomy.topics.items() if topic.hidden}

    periods = {start: moved(counts) for start, counts in assigned.counts.periods.items()}
    baseline = Counter(assigned.baseline) + after.sizes(moved(assigned.counts.total))
    assigned = replace(
        assigned,
        counts=Counts(moved(assigned.counts.total), periods),
        top=[(index, key, survivors.get(finest, finest)) for index, key, finest in assigned.top],
        baseline=baseline - before.sizes(assigned.counts.total),
        arrived=moved(assigned.arrived),
        # A hidden topic's documents go uncounted, so showing it again must not pass for growth.
        categories=assigned.categories if hidden(before) <= hidden(after) else "",
    )
    recorded = read_clusters(lock.store, state.job)
    reasons = [BuriedReason(**reason) for each in recorded for reason in each["buried_reasons"]]
    learnt = replace(learnt, blob=write_blob(lock, learnt.blob.name, after.topic_set.to_bytes()))
    description = describe(after, learnt, assigned, recorded_filters(recorded, ids[0], survivors))
    journal.note_topic_set(learnt, assigned, description.records, description.pins)
    subject = Subject(state.job, state.index, state.query)
    facts = description.clusters, description.tracked, reasons, journal.started
    journal.publish(cluster_documents(subject, *facts))
