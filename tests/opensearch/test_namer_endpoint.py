"""`run --all` with a namer, against a chat endpoint on the loopback interface."""

import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from indexed import unbury as command
from test_levels import facet
from test_nights import night
from tickets import BATTERY, tickets

import unbury
from unbury.workflows.chat import chat_namer


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.calls.append((self.path, self.headers, body))
        status = server.status if len(server.calls) > server.good_calls else 200
        if status == "hang":
            server.closing.wait()
            return
        content = f"Topic: Theme z{len(server.calls)}z\nDescription: Of one sort."
        reply = json.dumps({"choices": [{"message": {"content": content}}]})
        data = b"<html>" if status == "html" else reply.encode()
        self.send_response(200 if status == "html" else status)
        self.send_header("content-type", "text/html" if status == "html" else "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after", "50")
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def chat():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.calls, server.status, server.good_calls = [], 200, 0
        server.url, server.closing = f"http://127.0.0.1:{server.server_port}/v1", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def desk(site):
    return site.create(sources=tickets(20))


def run(site, chat, *flags, code=0):
    job = site.index, "*", "--job", site.index, "--all", "--tag-documents", "--workers=1"
    return command("run", *job, "--namer-url", chat.url, "--namer-model=small", *flags, code=code)


def listed(site):
    found = json.loads(command("topics", site.index, "--json").stdout)
    children = [child for topic in found["topics"] for child in topic["children"]]
    return {"subjects": found["subjects"], "topics": found["topics"], "subtopics": children}


def are_named(site):
    return [each["label"].startswith("Theme") for level in listed(site).values() for each in level]


def test_old_topics_get_names_once_and_the_tags_follow(desk, chat):
    night(desk)
    planned = json.loads(run(desk, chat, "--dry-run", "--json").stdout)["namer"]
    printed = run(desk, chat, "--dry-run").stdout
    assert f"{planned['calls']} calls" in printed
    assert all(line in printed for line in planned["prompts"][0].splitlines())
    assert (chat.calls, any(are_named(desk))) == ([], False)

    run(desk, chat)
    assert are_named(desk) == [True] * planned["calls"] == [True] * len(chat.calls)
    path, _, body = chat.calls[0]
    assert (path, body["model"]) == ("/v1/chat/completions", "small")
    assert body["messages"] == [{"role": "user", "content": planned["prompts"][0]}]
    for level, topics in listed(desk).items():
        assert facet(desk, level) == {each["label"]: each["size"] for each in topics}
        assert all(each["description"] == "Of one sort." for each in topics)
    assert {each["description"] for each in desk.recorded().values()} == {"Of one sort."}
    assert command("topics", desk.index).stdout.count("Of one sort.") == planned["calls"]
    rows = csv.DictReader(command("topics", desk.index, "--csv").stdout.splitlines())
    assert {row["description"] for row in rows} == {"Of one sort."}

    versions = desk.versions()
    run(desk, chat)
    night(desk)
    assert (len(chat.calls), desk.versions()) == (planned["calls"], versions)
    desk.put(tickets(40, 2, BATTERY))
    run(desk, chat)
    assert are_named(desk) == [True] * len(chat.calls)
    assert len(chat.calls) > planned["calls"]


@pytest.mark.parametrize(("status", "cause"), [(429, "HTTP 429"), ("hang", "no reply in 0.5 s")])
def test_a_failure_is_a_warning_and_the_next_run_names_the_rest(
    desk, chat, monkeypatch, status, cause
):
    monkeypatch.setenv("UNBURY_NAMER_TIMEOUT", "0.5" if status == "hang" else "")
    chat.status, chat.good_calls = status, 0 if status == "hang" else 2
    assert cause in run(desk, chat).stderr
    assert (sum(are_named(desk)), len(chat.calls)) == (chat.good_calls, chat.good_calls + 3)
    monkeypatch.delenv("UNBURY_NAMER_TIMEOUT")
    chat.status = 200
    assert "namer" not in run(desk, chat).stderr
    assert are_named(desk) == [True] * (len(chat.calls) - 3)


def test_a_job_file_and_python_name_too_and_a_pin_wins(desk, chat, tmp_path):
    night(desk)
    command("pin", desk.index, pinned := min(desk.recorded()), "Mine")
    (jobs := tmp_path / "jobs.toml").write_text(
        f'[[job]]\nname = "{desk.index}"\nindex = "{desk.index}"\nquery = "*"\nall = true\n'
        f'namer_url = "{chat.url}"\nnamer_model = "small"\nnamer_language = "German"\n'
    )
    assert "Write in German" in command("run", "--jobs", jobs, "--dry-run", "--workers=1").stdout
    command("run", "--jobs", jobs, "--workers=1")
    assert (are_named(desk).count(False), desk.recorded()[pinned]["label"]) == (1, "Mine")

    names = (f"Name y{number}y" for number in range(999))
    how = {"all": True, "namer": lambda _: next(names), "namer_language": "French"}
    report = unbury.run(desk.client, desk.index, "*", job=desk.index, **how)
    assert {cluster.label[:4] for cluster in report.result.clusters} == {"Name", "Mine"}


def test_wrong_options_are_refused_before_any_call(desk, chat, monkeypatch):
    for url in ("localhost:1", "", chat.url.replace("//", "//me:hunter2@"), f"{chat.url}?hunter2"):
        assert "hunter2" not in run(desk, chat, f"--namer-url={url}", code=2).output
    for flags in (["--all", "--namer-model=a"], ["--all", "--namer-language=de"]):
        assert "namer_url" in command("run", desk.index, "*", *flags, code=2).stderr
    with pytest.raises(unbury.InputError, match="only with all"):
        unbury.run(desk.client, desk.index, "*", namer=str)
    monkeypatch.setenv("UNBURY_NAMER_TIMEOUT", "soon")
    assert "seconds" in run(desk, chat, code=2).stderr
    assert chat.calls == []


def test_only_its_own_key_is_sent_and_only_to_its_url(chat, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: foreign\nAuthorization: foreign")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{chat.url}/other")
    monkeypatch.setenv("http_proxy", chat.url)  # a proxy would be sent the whole URL as the path
    monkeypatch.setenv("no_proxy", "")

    def sent(url):
        chat_namer(url, "small")("Hello")
        path, headers, _ = chat.calls[-1]
        return path, headers.get("authorization"), str(headers).count("foreign")

    assert sent(chat.url) == ("/v1/chat/completions", None, 0)
    assert sent(f"{chat.url}/other") == ("/v1/other/chat/completions", "Bearer foreign", 1)
    monkeypatch.setenv("UNBURY_NAMER_KEY", "own")
    assert sent(f"{chat.url}/chat/completions") == ("/v1/chat/completions", "Bearer own", 0)


@pytest.mark.parametrize(("status", "cause"), [(307, "HTTP 307"), ("html", "no chat completion")])
def test_a_redirect_or_a_page_is_a_failure(chat, status, cause):
    chat.status = status
    with pytest.raises(unbury.UnburyError, match=cause):
        chat_namer(chat.url, "small")("Hello")
    assert len(chat.calls) == 1
