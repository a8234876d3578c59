"""The values that were chosen by trial and that matter. Internal: users have `unbury.settings`.

Other constants stand beside their code: those that matter little, sizes that only bound time or
memory, and what a stored format or the compiled lexicon fixes.

Each comment for `cluster` and `fit` starts with how much the value matters, as
benchmarks/sensitivity.py finds by making it a third smaller and a half larger. A value that moves
hits between topics is judged by mean `ari`, and any other by the share that changes of one kind
of output, such as labels or broader terms.

    high  0.01 of `ari`, or 10%
    some  0.003, or 3%
"""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)  # hashed by identity, so that it is a cheap key for caches
class Tuning:
    """A z-score is in standard deviations above the mean similarity of the list's hits."""

    # Text
    name_ratio: int = 2  # high: a name has a capital in mid-sentence this much oftener

    # Fitting a space
    theme_dimensions: int = 128  # some: of the space, in which themes are sought
    draft_sharpness: float = 15.0  # some: turns cosines into shares of the draft themes
    centre_sharpness: float = 60.0  # some: the same for the final ones
    theme_smoothing: float = 2.0  # some: weight added to each term under each theme

    # Similarity, with words at weight 1
    lsi_weight: float = 2.0  # some: of the projection
    meaning_weight: float = 2.0  # high: of the taught table
    meaning_centring: float = 0.25  # some: the share of the hits' mean that is taken from that
    theme_weight: float = 2.5  # high: of the themes
    own_dimension_power: float = 2.0  # some: on the singular values of a space fitted on the hits
    own_hits_ratio: float = 3.0  # some: that space has √(hits / this) + 1 dimensions
    long_text: int = 80  # some: terms a hit, from which idf counts fully there

    # The `topics` method
    binding_weight: float = 0.4  # some: of binding words, beside all else
    binding_z: float = 1.0  # some: two hits this alike make the words that they share binding
    merge_z: float = 0.4  # some: for two groups to merge
    join_z: float = 0.0  # some: for a hit to join a group
    broad_z: float = 0.1  # some: for two groups to be parts of one topic
    own_broad_z: float = 0.3  # some: the same without a stored space
    granularity_z: float = 0.5  # high: what the last four gain when the granularity doubles
    list_lengths: tuple[float, ...] = (16, 64, 200, 1000)  # some: at which merge_z is adjusted
    broad_skew: float = 4.0  # high: beyond this skew, a list's topics are many and narrow
    merge_tightness: float = 0.22  # some: merging asks this share of a group's similarity more
    size_power: float = 0.35  # some: a group's pull on a hit grows with this power of its size
    broad_words: float = 0.85  # high: of the list's mean similarity in words, that such parts need
    secondary_closeness: float = 0.8  # high: a hit is also in a group this close, beside its own
    split_size: int = 12  # high: a topic of this many hits may have sub-topics
    least_subtopic: int = 3  # high: hits

    # Labels: a word's score
    label_sample: int = 64  # some: distinct members of each group whose words are counted
    keywords: int = 16  # some: of each group, that add to a phrase's score
    anchor_keywords: int = 5  # some: the best of them, with which a phrase may start or end
    not_noun_loss: float = 0.3  # some: for being no noun
    small_group: int = 5  # high: with fewer hits, a group may share a word by chance
    specific_senses: int = 10  # some: the most that a word may have to name such a group

    # Labels: a phrase's score
    candidates: int = 20  # some: the best of each group, which may be spelt
    nearness_weight: float = 2.0  # high: of its cosine with the group in the taught space
    sibling_pull: float = 0.3  # some: how much of its nearest sibling a group's centre loses there
    keyword_weight: float = 1.0  # high: of its words' scores
    coverage_power: float = 1.2  # high: on the share of a word's hits that hold all the phrase's
    literal_power: float = 0.55  # some: on the share of those that have them in a row
    query_gain: float = 0.35  # some: for the query's words: "Jaguar cars" beats "cars"
    title_gain: float = 0.5  # some: for standing in titles
    going_on_loss: float = 0.65  # some: on each side, if all its hits go on with one word
    stop_word: float = 0.8  # high: what is left for each stop word inside, such as "of"
    one_word: float = 0.8  # some: what is left of a word that stands alone
    senses_power: float = 0.2  # high: on its number of senses
    short_word: float = 0.45  # some: what is left again if it has one or two letters
    lone_loss: float = 0.55  # some: and what it loses for being no noun
    verb_loss: float = 0.15  # some: for starting with a verb
    exclusive_power: float = 0.0  # some: on the share of a lone word's hits that are members
    fragment_loss: float = 0.0  # some: for ending in an infinitive, or following a number
    long_phrase: float = 1.0  # some: what is left for each word after the third

    # Labels: the choice. Shares are of the members
    truth_power: float = 0.85  # high: on the share that hold a label's first part
    enough_coverage: tuple[float, ...] = (0.8, 0.7, 0.51, 0.51)  # high: for one part, two…
    plural_share: float = 0.0  # some: of a lone noun's hits, from which its plural is shown
    least_part_share: float = 0.2  # some: that hold a further part
    part_noun: float = 0.5  # some: of its uses, in which a further part's last word is a noun
    least_coverage: float = 0.51  # high: members that lack the label leave until it covers this

    # Synonyms and broader terms
    context_words: int = 24  # high: distinctive words of each group, keywords included
    broader_evidence: float = 1.5  # high: that a kind needs, so it takes two words
    sure_vote: float = 0.75  # high: that one of them must give
    broader_members: int = 3  # high: that a group needs to be given a kind
    broader_cover: float = 0.65  # high: of them, that must hold its words
    label_cover: float = 0.5  # some: of the members must hold a label that alone tells the kind
    kind_nearness: float = 0.3  # some: its cosine with the group in a taught space
    subject_nearness: float = 0.35  # high: the same for a subject
    subject_members: int = 6  # some: that a group needs to be given a subject
    subject_share: float = 0.07  # high: of the votes, that it needs in an untaught space
    subject_margin: float = 1.6  # high: and times the runner-up's

    # The `lingo` method
    lingo_concepts: float = 2.0  # some: times the root of the number of hits
    lingo_same_label: float = 0.6  # high: the cosine, by words or members, that prunes a label
    lingo_held: float = 0.4  # high: of a label's squared length, that a member must hold
    lingo_passing: float = 0.1  # high: a hit with less of the best cosine only mentions it
    lingo_literal_power: float = 0.35  # some: on the share of members that hold it word for word
    link_quality: float = 0.25  # high: the least of a WordNet link
    hypernym_quality: float = 0.5  # some: of "a painter is an artist", where a synonym's is 1


@dataclass(frozen=True, eq=False)
class SetTuning:
    """For topic sets. Those that `benchmarks/collection.py --vary` measures have a grade, by the
    change in mean `found`: high from 0.02, some from 0.01, and else low.
    """

    # Finding topics
    neighbours: int = 15  # high: that each document is linked to
    weakest_link: float = 0.4  # as a share of the similarity of a document's nearest
    core_neighbours: int = 8  # documents among each other's this many nearest may form a core
    leaf_resolution: float = 60.0  # some: of modularity, for the finest groups
    leaf_documents: int = 100  # a small sample gets one step of resolution for each this many
    topic_resolution: float = 2.7  # some: the same for topics
    topic_documents: int = 2000
    related: float = 0.3  # the least cosine of two leaves that are linked
    small_leaf: tuple[float, float] = (0.006, 0.05)  # of all links; less is only a sub-topic
    isolated: float = 0.6  # the share of its links that an isolated leaf has inside
    most_topics: int = 380  # sub-topics are merged until both levels have no more than this
    formulaic: tuple[float, float] = (0.86, 0.93)  # leaves' cohesion, for each of the next two
    same_topic: tuple[float, float] = (0.9, 0.5)  # the cosine from which two topics are one
    same_leaf: tuple[float, float] = (0.95, 0.82)  # the same for sub-topics
    same_text: float = 0.4  # the same for copies of one text, and a topic
    same_subject: float = 0.16  # the mean cosine, above chance, of a subject's topics

    # Assigning
    topic_pull: float = 0.4  # some: the weight of its topic's direction in a leaf's prototype
    rivalry: float = 0.5  # some: of the nearest other topic's similarity, that a fit loses
    unplaced_share: float = 0.11  # of held-out documents, that the set's threshold leaves out
    fits: tuple[float, float] = (0.12, 0.4)  # the range of that threshold; strangers fit worse
    median_share: float = 0.7  # of its members' median fit; a loose leaf asks for no more
    same_words: float = 0.6  # the cosine by words from which a found group is an old topic

    # New topics
    recent_lift: float = 0.2  # a candidate's surroundings are recent this far from usual to all
    least_new: int = 5  # documents
    recent_share: float = 0.55  # of a new topic's neighbours, that must have arrived lately
    gain: float = 1.12  # how much better it must fit its documents than the old topics do
    gain_by_chance: float = 1.3  # a small group needs 1 + this / √size
    groups_by_chance: float = 3.0  # at most so many may be expected to be as recent by luck
    surprise: float = 1e-7  # with a lower chance of so many recent neighbours, these two suffice
    share_if_surprising: float = 0.35  # in place of recent_share
    gain_if_surprising: float = 1.0  # in place of gain
    inside_share: float = 0.4  # a new group with this share in one old topic is its sub-topic
    ridge: float = 0.3  # the penalty on a gate's weights
    stand_in_cost: float = 5.0  # what a gate pays more for a stray arrival, if no old are given

    # Categories
    category_likeness: float = 0.2  # the least cosine from an example to a document that it marks
    category_seed: float = 0.6  # the same, as a share of the document's cosine with its neighbours
    category_spread: float = 0.85  # the share that goes on to the neighbours at each step
    category_sure: float = 0.2  # of the spread's peak, from which a document counts as a member
    category_score: float = 0.35  # that the classifier must give
    rare_category_score: float = 0.2  # the same for a field's rare value, which does not spread
    category_doubt: float = 5.0  # the ridge's penalty for a document whose category is guessed
    follow_doubt: float = 1.0  # the same for a leaf, beside moved documents
    follow_topic: float = 0.5  # the score of their new topic's leaves, where theirs is 1
    follow_share: float = 0.6  # of the moved documents' score, from which another follows them


SET_TUNING = SetTuning()
TUNING = Tuning()

# For the ablation and the guard on quality: the values that switch off each stage.
SWITCHED_OFF: dict[str, dict[str, Any]] = {
    "LSI": {"lsi_weight": 0},
    "themes": {"theme_weight": 0},
    "LSI and themes": {"lsi_weight": 0, "theme_weight": 0},
    "binding words": {"binding_weight": 0},
    "the topic-count adjustment": {"list_lengths": (0.5, 1, 1e9, 2e9)},
    "broad topics": {"broad_z": math.inf, "own_broad_z": math.inf},
    "label grammar": dict.fromkeys(("not_noun_loss", "lone_loss", "verb_loss", "part_noun"), 0),
}
