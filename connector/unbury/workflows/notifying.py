"""Posts a job's new and rising topics to a webhook. Its URL is a secret, so no message has it."""

import json
import re
from base64 import b64encode
from http.client import HTTPException
from urllib import request
from urllib.parse import unquote_to_bytes

from unbury.opensearch.mappings import Json
from unbury.workflows.journal import Journal
from unbury.workflows.trends import Trend, Trends, flagged, trends_of

_SECONDS = 10
_LINES, _LABEL = 10, 80  # so that a message fits Discord's 2,000 characters
# Chats act on these even in a code span, or end the span at them. They get look-alikes.
_INERT = str.maketrans("`<>&@[]\\", "'‹›＆＠［］＼")


def notify(journal: Journal, url: str) -> list[str]:
    """Posts what is not yet posted, and returns any warning. A failed post stays in the state."""
    state = journal.state
    trends = trends_of(state.topics, state.learnt, state.assigned)
    if not state.assigned and (last := state.last_success):  # a result list has only new topics
        new = [topic for topic in state.topics if topic.first_seen > last]
        trends = Trends({topic.id: Trend("new", recent=topic.size) for topic in new})
    topics, recent = flagged(state, trends), trends.periods[-trends.recent_periods :]
    # A topic that wavers at the threshold is not posted again while its last trend is recent.
    notified = {key: at for key, at in state.notified.items() if recent and at >= recent[0]}
    news = [t for t in topics if t["id"] not in notified and not _is_ongoing(t, state.notified)]
    notified |= {topic["id"]: max(recent, default="") for topic in topics}
    unsent = [*{topic["id"]: topic for topic in (*news, *state.unsent)}.values()]
    if (notified, unsent) != (state.notified, state.unsent):
        journal.save(notified=notified, unsent=unsent)
    if unsent:
        if cause := _post(url, _message(state.job, state.index, unsent)):
            return [f"The notification failed ({cause}). The next run repeats it."]
        journal.save(unsent=[])
    return []


def _is_ongoing(topic: Json, notified: dict[str, str]) -> bool:
    """Whether its trend had begun when the topic was last seen to have one."""
    return topic["id"] in notified and notified[topic["id"]] >= (topic["since"] or "")


def _message(job: str, index: str, topics: list[Json]) -> Json:
    """Slack and Mattermost show `text`, and Discord shows `content`."""
    lines, ids = [f"Topics of {_quoted(job)}:"], {topic["id"] for topic in topics}
    named = [topic for topic in topics if topic["parent"] not in ids]  # a topic tells of its parts
    for topic in named[:_LINES]:
        usual = f", against {topic['expected']:,.0f} expected" if topic["trend"] == "rising" else ""
        since = f" since {topic['since']}" if topic["since"] else ""
        label = _quoted(topic["label"])
        lines.append(
            f"{topic['trend'].title()}: {label}, {topic['recent']:,} documents{since}{usual}"
        )
    lines += [f"and {len(named) - _LINES:,} more"] if len(named) > _LINES else []
    chat = dict.fromkeys(("text", "content"), "\n".join(lines))
    return chat | {"allowed_mentions": {"parse": []}, "job": job, "index": index, "topics": topics}


def _quoted(text: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text[:_LABEL])
    return f"`{printable.translate(_INERT)}`"


def _post(url: str, message: Json) -> str | None:
    """Returns why it failed. A redirect is a failure, since following it would drop the body."""
    headers = {"Content-Type": "application/json", "User-Agent": "unbury"}
    if login := re.match(r"(\w+://)([^/?#]*)@(.*)", url):
        url = login[1] + login[3]
        headers["Authorization"] = f"Basic {b64encode(unquote_to_bytes(login[2])).decode()}"
    opener = request.OpenerDirector()  # unlike urllib3, it logs no URL
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler()):
        opener.add_handler(handler)
    try:
        post = request.Request(url, json.dumps(message).encode(), headers)
        with opener.open(post, timeout=_SECONDS) as reply:
            return None if 200 <= reply.status < 300 else f"HTTP {reply.status}"
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        return getattr(cause, "strerror", None) or type(cause).__name__
