"""Invented tickets and log lines, with some of the untidiness of real ones."""

import random

PROBLEMS = {
    "login": [
        "I can't log in to my account",
        "The password reset link has expired",
        "No reset email arrives when I forget my password",
        "My account is locked after 3 wrong passwords",
        "The login page rejects my two-factor code",
    ],
    "refund": [
        "My card was charged twice",
        "Where is the refund of $49.90?",
        "The refund has not reached my bank",
        "I want my money back on the card",
        "My bank statement shows a double charge",
    ],
    "late": [
        "My parcel never arrived",
        "The tracking page says that the parcel is delayed",
        "The courier missed the delivery again",
        "The delivery is 10 days late",
        "Tracking hasn't changed since the courier took the parcel",
    ],
    "damaged": [
        "The parcel came with a crushed box",
        "The packaging was torn and wet",
        "The goods inside the box were broken",
        "A torn parcel, with no padding in the box",
        "The packaging is dented and the goods are scratched",
    ],
    "screen": [
        "The screen of my iPhone 15 is cracked",
        "The display flickers at low brightness",
        "There are dead pixels on the display",
        "The touch screen doesn't respond",
        "How much is a screen repair?",
    ],
    "sync": [
        "My calendar does not sync with Outlook",
        "Calendar events appear in the wrong time zone",
        "Meeting invites are duplicated after each sync",
        "CalendarSync stops with error 504",
        "Reminders of meetings are missing from the calendar",
    ],
    "spam": [
        "Win a free cruise in our lottery",
        "Claim your lottery prize at https://example.com/prize",
        "You are the lucky winner of a prize",
        "Cheap watches for every winner #MegaSale",
    ],
    "invoice": [
        "Please send a copy of the invoice",
        "The VAT number on the invoice is wrong",
        "I need an invoice with our company's VAT number",
        "We buy wholesale and need one invoice a month",
    ],
}
LATER = {
    "battery": [
        "The battery is swollen",
        "The battery overheats on the charger",
        "There was smoke from the charger",
        "The battery drains within an hour and gets hot",
    ]
}
OPENINGS = ["", "", "", "Hello, ", "Hi team. ", "URGENT: ", "Good morning. "]
ENDINGS = ["", "", "", " Thanks!", " Please help.", "\n\nKind regards,\nAlex", "\n-- \nSam Doe"]
TEMPLATES = [
    "INFO Accepted connection from 10.0.{}.{} on port 8080",
    "WARN Request {} timed out after {} ms",
    "ERROR Could not write block blk_{} to /var/data/disk{}",
    "INFO Session {} closed for user u{}",
    "ERROR Upstream answered with status 503 for order {} in {} ms",
    "DEBUG Cache evicted {} entries, {} remain",
]


def tickets(problems, days, each):
    made = []
    for day in days:
        for problem, sentences in problems.items():
            for number in range(each):
                draw = random.Random(key := f"{problem}-{day}-{number}")
                body = ". ".join(draw.sample(sentences, draw.randint(2, 3))) + "."
                text = draw.choice(OPENINGS) + body + draw.choice(ENDINGS)
                made.append({"id": key, "text": text, "at": f"2026-03-{day:02}T09:00:00Z"})
    return made


def log_lines(count):
    draw = random.Random(count)
    lines = (draw.choice(TEMPLATES).format(*draw.sample(range(250), 2)) for _ in range(count))
    return [
        {"id": f"{count}-{n}", "text": f"2026-03-01 09:{n // 60:02}:{n % 60:02} {line}"}
        for n, line in enumerate(lines)
    ]
