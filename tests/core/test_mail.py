"""Of a mail, only what its sender says is read."""

import re

import pytest
from grouped_hits import labels_of
from hypothesis import given, settings
from hypothesis import strategies as st

from unbury.core.hits.documents import read_texts
from unbury.core.text import mail_phrases

SAID = "The badge reader at the gate is dead."
CARD = "Ada Fenn\nSite Manager, Orrow Mills\n+44 20 7946 0000"


def read(text):
    return " ".join(read_texts([{"text": text}], ["text"]).texts[0].split())


@pytest.mark.parametrize(
    "mail",
    [
        f"{SAID}\n-- \n{CARD}",
        f"Hi team,\n\n{SAID}\n\nThanks,\n{CARD}",
        f"{SAID}\nBest regards\n{CARD}",
        f"{SAID}\n\n{CARD}",
        f"{SAID}\n\nAda Fenn | Site Manager | Orrow Mills",
        f"{SAID}\n\nSent from my phone",
        f"{SAID}\n\nThis email and any files are confidential. Delete it if it is not for you.",
        f"{SAID}\n\nOn 3 May, Desk <desk@example.com> wrote:\n> Is the printer fine?\n> Tell us.",
        f"On 3 May, Desk wrote:\n> What is wrong?\n\n{SAID}",
        f"{SAID}\n\nOn Tue, 3 May 2026 at 10:00, Desk <desk@example.com>\nwrote:\n> Printer?",
        f"{SAID}\n\n-----Original Message-----\nFrom: Desk\nIs the printer fine?",
        f"{SAID}\n\nFrom: Desk\nSent: Monday\nTo: Ada\nSubject: Printer\n\nIs it fine?",
        f"{SAID}\n\nMit freundlichen Grüßen\nAda Fenn\n\nAm 3. Mai schrieb Desk:\n> Drucker?",
        f"<p>{SAID}</p><p>Regards,<br>Ada</p><p>On 3 May, Desk wrote:</p><div>Hm</div>",
        f"{SAID}\n\nOn 3 May 2026 at 10:00, Desk wrote:\nIs the printer fine?",
        f"{SAID}\n\nFrom: Desk\nTo: Ada\nDate: 3 May\nSubject: Printer\n\nIs it fine?",
        f"{SAID}\n\n-----Original Message----- From: Desk Sent: Monday\nIs the printer fine?",
        f"{SAID} Kind regards, Ada Fenn, Site Manager, Orrow Mills",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_what_is_said_is_read(mail, line_end):
    assert read(mail.replace("\n", line_end)) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "A poem\n\n> The sea is calm tonight\n\nis how it starts.",
        "Hello,\nThanks!\nThe badge reader works again and all is well.",
        "Shopping\nGreen Tea\nbrown sugar\nmilk",
        "From: Ada\nTo: Desk\nSubject: Gate\n\nThe reader is dead.",
        "On 3 May, Desk wrote:\n> Only a quotation",
        " On 3 May, Desk wrote: > Only a quotation",
        "The app dies.\nOn startup it writes:\ndisk quota exceeded",
        "He resigned.\n\nOn 3 May 1945, he wrote:\n\nI cannot support the reform.",
        "Sie trat zurück.\nAm Montag schrieb sie auf Twitter:\nDie Reform ist falsch.",
        "My query is slow:\n-- original query\nSELECT * FROM orders\nWhy is the index ignored?",
        "Booking\nFrom: Berlin\nTo: Paris\nDate: 3 May\nThe train was cancelled.",
    ],
)
def test_other_text_stays_whole(text):
    assert read(text) == " ".join(text.split())


@pytest.mark.parametrize("name", ["GREETING", "SIGN_OFF", "FOOTER", "HEADER"])
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(data=st.data())
def test_the_listed_starts_cover_their_pattern(name, data):
    as_written = re.compile(getattr(mail_phrases, name).pattern)
    line = data.draw(st.from_regex(as_written, fullmatch=True))
    assert line.lower().startswith(tuple(getattr(mail_phrases, f"{name}_STARTS").split()))


@pytest.mark.parametrize("ending", ["Thanks!", "best", "--", "Hm\nSent from my phone"])
def test_what_ends_a_mail_in_one_value_leaves_the_later_ones(ending):
    assert read(["Opened", ending, "printer", f"{SAID}\n-- \n{CARD}"]).endswith(f"printer {SAID}")


def test_a_forwarded_mail_is_what_its_sender_says():
    mail = f"FYI\n\n---------- Forwarded message ---------\nFrom: Ada\nDate: May\nTo: Bo\n\n{SAID}"
    assert read(mail) == f"FYI {SAID}"


def test_mail_groups_by_subject_and_not_by_sender():
    cards = [CARD, "Bo Quill\nHead Baker, Tarn Loaves", "Cy Marsh\nNight Porter, Hotel Vesper"]
    groups = {
        name: [
            f"Hello,\n{name} {word}.\nCheers,\n{card}"
            for word, card in zip(words, cards, strict=True)
        ]
        for name, words in {
            "badge": ["lost", "bent", "expired"],
            "laptop": ["hot", "slow", "wet"],
        }.items()
    }
    assert labels_of(groups) == {"badge": "badge", "laptop": "laptop"}
