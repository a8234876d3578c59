"""Plays five nights of support tickets: a backlog of about 12,000, and then 270 a night. On the
fourth a problem arrives that nobody has had, in 0.5% of all tickets. At the end, the topics are
scored on tickets that no run has learnt from.

The tickets are invented, or with --set those of a labelled set, less one of its topics.
"""

import json
import random
import re
import tomllib
from collections import Counter
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from indices import UNBURY, arguments, measured, read, scratch, server
from opensearchpy import OpenSearch, helpers

from unbury.opensearch.connection import connect

BACKLOG, BACKLOG_DAYS, NIGHTLY, NEW = 11_800, 44, 270, 63
UNSEEN, UNSEEN_NEW = 500, 30  # ordinary tickets, and those of the new problem, held out
FIRST_DAY = date(2026, 11, 2)
Ticket = tuple[str, str]  # its problem, and its text


def invented(draw: random.Random) -> tuple[list[Ticket], list[Ticket]]:
    """The ordinary tickets, and those of the new problem."""
    told = tomllib.loads(Path(__file__).with_name("tickets.toml").read_text())

    def ticket(problem: str) -> Ticket:
        form = told["before"] + draw.choice(told["problems"][problem]["ways"]) + told["after"]
        return problem, re.sub(
            r"\(([^)]*)\)", lambda any_of: draw.choice(any_of[1].split("|")), form
        )

    weights = [problem["weight"] for problem in told["problems"].values()]
    ordinary = draw.choices(list(told["problems"]), weights, k=UNSEEN + BACKLOG + 4 * NIGHTLY)
    return [*map(ticket, ordinary)], [ticket("battery") for _ in range(UNSEEN_NEW + NEW)]


def labelled(draw: random.Random, folder: Path) -> tuple[list[Ticket], list[Ticket]]:
    corpus = read(folder.parent, folder.name)
    tickets = [(each["gold"][0], f"{each['title']} {each['text']}".strip()) for each in corpus]
    draw.shuffle(tickets)
    sizes, needed = Counter(problem for problem, _ in tickets), UNSEEN_NEW + NEW
    new = draw.choice(sorted(name for name, size in sizes.items() if size >= needed))
    return [t for t in tickets if t[0] != new], [t for t in tickets if t[0] == new][:needed]


def tags_in(client: OpenSearch, index: str) -> dict[str, set[str]]:
    hits = helpers.scan(client, index=index, _source=["clusters.ids"])
    return {hit["_id"]: set(hit["_source"].get("clusters", {}).get("ids", ())) for hit in hits}


def play(
    url: str, usual: list[Ticket], new: list[Ticket], html: Path | None, is_shared: bool
) -> None:
    held_out = usual[:UNSEEN] + new[:UNSEEN_NEW]
    usual, new = usual[UNSEEN:], new[UNSEEN_NEW:]
    seen = {text for _, text in usual + new}
    ordinary, backlog = iter(usual), min(BACKLOG, len(usual) - 4 * NIGHTLY)
    client, problems, before = connect(url), {}, {}
    print("| Night | Tickets | Topics and sub-topics | Old tickets moved | Changes | Seconds |")
    with scratch(client) as name:
        index = f"{name}-tickets" if is_shared else "tickets"

        def unbury(*command: object) -> tuple[dict, float]:
            done = measured([UNBURY, *command, "--json"], url, f"{name}-unbury")
            return json.loads(done.output), done.seconds

        def file(tickets: list[Ticket], day: int) -> None:
            created, actions = FIRST_DAY + timedelta(day), []
            for problem, text in tickets:
                problems[key := str(len(problems))] = problem
                actions.append({"_id": key, "_source": {"text": text, "created": created}})
            helpers.bulk(client, actions, index=index, refresh=True)

        for day in range(BACKLOG_DAYS):
            file(list(islice(ordinary, backlog // BACKLOG_DAYS)), day)
        for night in range(1, 6):
            if night > 1:
                file([*islice(ordinary, NIGHTLY), *new * (night == 4)], BACKLOG_DAYS + night - 2)
            options = ["--job", "tickets", "--all", "--tag-documents", "--time-field", "created"]
            report, seconds = unbury("run", index, "*", *options)
            after, clusters = tags_in(client, index), report["clusters"]
            moved = sum(not tags <= after[key] for key, tags in before.items())
            changes = "; ".join(
                f"{c['kind']} {c['label']} ({c['size']})" for c in report["changes"]
            )
            topics = len(clusters), sum(len(cluster["children"]) for cluster in clusters)
            facts = night, f"{len(after):,}", topics, moved, changes * (night > 1), f"{seconds:.1f}"
            print("|", " | ".join(map(str, facts)), "|", flush=True)
            before = after
        overview, _ = unbury("topics", "tickets", *(["--html", html] if html else []))
        file([ticket for ticket in held_out if ticket[1] not in seen], BACKLOG_DAYS + 4)
        unbury("run", index, "*", *options, "--new-only")  # which assigns, and learns nothing
        unseen = {key: tags for key, tags in tags_in(client, index).items() if key not in before}

    wanted = {key for key in unseen if problems[key] == new[0][0]}
    placed = sum(map(bool, unseen.values()))
    print(f"Of {len(unseen)} unseen tickets, {placed} get a topic.")
    print(f"The new problem is {new[0][0]}, in {len(wanted)} of them.")
    for topic in (each for top in overview["topics"] for each in (top, *top["children"])):
        if topic["trend"]:
            taken = {key for key, tags in unseen.items() if f"[tickets] {topic['id']}" in tags}
            print(f"{topic['trend']}: {topic['label']}, {len(taken & wanted)} of {len(taken)}")


if __name__ == "__main__":
    parser = arguments(__doc__, sets=False)
    parser.add_argument("--set", type=Path, help="a folder with corpus.jsonl.gz")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--html", type=Path, help="where to save the last night's report")
    asked = parser.parse_args()
    draw = random.Random(asked.seed)
    with server(asked.url) as url:
        play(
            url,
            *(labelled(draw, asked.set) if asked.set else invented(draw)),
            asked.html,
            bool(asked.url),
        )
