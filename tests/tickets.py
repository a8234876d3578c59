"""Invented support tickets: a few problems, each told in many ways."""

import random

PROBLEMS = {
    "login": (
        "password reset",
        "login locked account email link expired code authenticator signin",
    ),
    "refund": ("refund request", "money charged twice invoice card statement bank billing credit"),
    "parcel": ("late delivery", "parcel courier tracking shipment address warehouse customs box"),
    "screen": ("cracked screen", "display flickers pixels glass touch brightness dim repair panel"),
    "sync": ("calendar sync", "events duplicate outlook invites timezone reminders meeting agenda"),
}
BATTERY = {"battery": ("swollen battery", "overheating charger bulging smoke drains hot adapter")}
SMALL_TALK = "hello please thanks urgent today again team help yesterday kindly soon really"


def tickets(each, day=1, problems=PROBLEMS):
    """ID -> source. An ID starts with its problem."""
    made = {}
    for problem, (subject, words) in problems.items():
        for number in range(each):
            draw = random.Random(key := f"{problem}{day:02}{number:04}")
            text = draw.sample(words.split(), 5) + draw.sample(SMALL_TALK.split(), 2)
            draw.shuffle(text)
            made[key] = {
                "title": subject,
                "text": ", ".join(text),
                "at": f"2026-03-{day:02}T09:00Z",
            }
    return made


def problem_of(key):
    return key.rstrip("0123456789")
