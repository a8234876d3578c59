"""A text loses only the passages that it marks as a signature or a quotation."""

import random

import pytest
from grouped_hits import labels_of

from unbury.core.hits.documents import read_texts

SAID = "The badge reader at the gate is dead."
CARD = "Ada Fenn\nSite Manager, Orrow Mills\n+44 20 7946 0000"
HEADER = "From: Gatehouse\nSent: Friday, 3 May 2024 09:12\nTo: Ada Fenn\nSubject: FW: gate"


def read(text):
    return " ".join(read_texts([{"text": text}], ["text"]).texts[0].split())


@pytest.mark.parametrize(
    "mail",
    [
        f"{SAID}\n-- \n{CARD}",
        f"{SAID}\n\n> Is the printer fine?\n>\n>>> Tell us.",
        f">What is wrong?\n\n{SAID}\n\n-- \n{CARD}\n",
        f"<p>{SAID}</p>-- <br>Ada Fenn<br>Orrow Mills",
        ["The badge reader\n-- \nAda", "at the gate is dead.\n-- \nBo"],
    ],
)
def test_a_marked_passage_is_cut(mail):
    assert read(mail) == SAID
    if isinstance(mail, str):
        assert read(mail.replace("\n", "\r\n")) == SAID


ORDINARY = [
    "Seen in clinic.\n\nKnown Allergies\nPenicillin, rash\nLatex, mild",
    "Whisk and bake.\n\nYou Will Need\nPlain Flour, 200 g\nTwo Eggs",
    "The match ended level.\n\nTom Reed, Sports Desk\nLeeds | Sunday",
    "The build stops here.\n\nThanks\n\nfatal: not a git repository",
    f"Hi team,\n\n{SAID}\n\nKind regards,\n{CARD}\n\nSent from my phone",
    f"See below.\n\n{HEADER}\n\n{SAID}",
    f"Please handle this.\n\n-----Original Message-----\n{HEADER}\n\n{SAID}",
    "He resigned.\n\nOn 3 May 1945 at 10:00, he wrote:\n\nI cannot support the reform.",
    "My query is slow:\n-- original query\n--\nSELECT * FROM orders\nWhy is the index ignored?",
    "Why does this raise an error?\n>>> int('x')\nValueError",
    "The flap stalled at angles of\n>15 degrees and Mach numbers\n>= 0.8 -- \nas predicted.",
    "Same here.\n> The badge reader at the gate is dead.",
    "Der Rat tagte.\n\nMit freundlichen Grüßen\nDie Redaktion",
    "@desk my bag is lost. Regards, Ada, seat 4C",
    "ERROR job 7 failed\n\tat Worker.run(Worker.java:12)\nCaused by: Disk Full",
]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_loses_no_word(text):
    assert read(text) == " ".join(text.split())


def test_unmarked_lines_are_kept_in_any_order():
    lines = [line for text in ORDINARY for line in text.split("\n") if not line.startswith(">")]
    for seed in range(200):
        text = "\n".join(random.Random(seed).sample(lines, 12))
        assert read(text) == " ".join(text.split())


def test_a_forward_below_a_signature_keeps_its_body():
    assert read(f"FYI\n-- \n{CARD}\n\n{HEADER}\n\n{SAID}").endswith(SAID)


def test_signed_mail_groups_by_subject_and_not_by_sender():
    cards = [CARD, "Bo Quill\nHead Baker, Tarn Loaves", "Cy Marsh\nNight Porter, Hotel Vesper"]
    subjects = {"badge": ["lost", "bent", "expired"], "laptop": ["hot", "slow", "wet"]}
    groups = {
        name: [f"{name} {word}.\n-- \n{card}" for word, card in zip(words, cards, strict=True)]
        for name, words in subjects.items()
    }
    assert labels_of(groups) == {"badge": "badge", "laptop": "laptop"}
