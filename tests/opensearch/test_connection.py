"""Logins, TLS and error messages, through a real nginx in front of the node."""

import logging
import os
import re
import socket
import traceback
from urllib.parse import quote

import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import given, settings, strategies as st
from nginx_proxy import basic, nginx

from unbury import InputError, UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import opensearch_errors

PASSWORD = " p@ss/wörd,#?%41'\"\\密 "


@pytest.fixture(scope="module")
def proxy(opensearch_url):
    passed = f"proxy_pass {opensearch_url}/;"
    locations = f"""
        location /open/ {{ {passed} }}
        location /basic/ {{ auth_basic x; auth_basic_user_file users; {passed} }}
        location /key/ {{
            if ($http_authorization != "ApiKey aWQ6a2V5") {{ return 401; }} {passed}
        }}
        location /jwt/ {{ if ($http_authorization != "Bearer a.b-c") {{ return 401; }} {passed} }}
        location /cert/ {{ if ($ssl_client_verify != SUCCESS) {{ return 403; }} {passed} }}
        location /echo/ {{
            default_type application/json;
            return 403 '{{"error": {{"reason": "no role\\\\nfor $http_authorization"}}}}';
        }}
        location /amazon/ {{
            default_type application/json;
            return 403 '{{"Message": "anonymous may not es:ESHttpGet\\\\n\\\\ntoken: made-up"}}';
        }}
        location /page/ {{ default_type text/html; return 200 '<html>Dashboards</html>'; }}
        location /busy/ {{ return 429; }}
        location /moved/ {{ return 302 /open/; }}
    """
    with nginx(locations, {"zoë": PASSWORD}) as running:
        yield running


@pytest.fixture(autouse=True)
def env(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENSEARCH_", "AWS_"))]:
        monkeypatch.delenv(name)

    def set_variables(prefix="OPENSEARCH_", **values):
        for name, value in values.items():
            monkeypatch.setenv(prefix + name, str(value))

    return set_variables


@pytest.fixture
def trusted(proxy, env):
    env(CA_CERT=proxy.folder / "ca.pem")
    proxy.seen()
    return proxy


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def works(url=None, **options):
    return "cluster_name" in connect(url, **options).info()


def failure(url, call=lambda client: client.info(), **options):
    with pytest.raises(UnburyError) as caught, opensearch_errors():
        call(connect(url, **options))
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_tls_is_verified_by_default(proxy, env):
    assert "OPENSEARCH_CA_CERT" in failure(f"{proxy.url}/open")
    env(VERIFY_TLS="false")
    assert works(f"{proxy.url}/open")


def test_a_private_ca_is_trusted_but_only_for_the_certified_name(trusted):
    assert works(f"{trusted.url}/open/")
    assert "mismatch" in failure(f"{trusted.url}/open".replace("127.0.0.1", "localhost"))


def test_a_password_may_hold_any_character(trusted, env):
    assert "OPENSEARCH_PASSWORD" in failure(f"{trusted.url}/basic")
    assert works(f"{trusted.url}/basic".replace("//", f"//zo%C3%AB:{quote(PASSWORD, safe='')}@"))
    env(URL=f"{trusted.url}/basic", USERNAME="zoë", PASSWORD=PASSWORD)
    assert works()


@pytest.mark.parametrize(("start", "end"), [("", ""), ("", "\n"), ("\ufeff", "\r\n")])
def test_a_secret_comes_from_a_file_however_it_was_saved(trusted, env, tmp_path, start, end):
    (tmp_path / "secret").write_bytes((start + PASSWORD + end).encode())
    env(USERNAME="zoë", PASSWORD_FILE=tmp_path / "secret")
    assert works(f"{trusted.url}/basic")


@pytest.mark.parametrize(
    ("path", "variables"),
    [("key", {"API_KEY": "aWQ6a2V5"}), ("key", {"API_KEY": "id:key"}), ("jwt", {"TOKEN": "a.b-c"})],
)
def test_keys_and_tokens(trusted, env, path, variables):
    env(**variables)
    assert works(f"{trusted.url}/{path}")
    assert "401" in failure(f"{trusted.url}/{path}", credentials=False)


def test_client_certificates(trusted, env, tmp_path):
    url = f"{trusted.url}/cert"
    env(CLIENT_CERT=trusted.folder / "client.pem", CLIENT_KEY=trusted.folder / "client.key")
    assert works(url)
    assert "403" in failure(url, credentials=False)

    key = serialization.load_pem_private_key((trusted.folder / "client.key").read_bytes(), None)
    locked = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"sesame"),
    )
    (tmp_path / "locked.key").write_bytes(locked)
    env(CLIENT_KEY=tmp_path / "locked.key")
    assert "password" in failure(url)
    env(CLIENT_KEY_PASSWORD="sesame")
    assert works(url)


def test_aws_requests_are_signed(trusted, env, tmp_path):
    nowhere = tmp_path / "none"
    env("AWS_", EC2_METADATA_DISABLED="true", CONFIG_FILE=nowhere, SHARED_CREDENTIALS_FILE=nowhere)
    env("BOTO_", CONFIG=nowhere)
    env(AWS_REGION="eu-west-1")
    assert "no AWS credentials" in failure(f"{trusted.url}/open")
    env("AWS_", ACCESS_KEY_ID="MADEUP", SECRET_ACCESS_KEY="made-up")
    assert works(f"{trusted.url}/open")
    assert works(f"{trusted.url}/open", credentials=False)
    signed, unsigned = (authorization for _, _, authorization, _ in trusted.seen())
    assert signed.startswith("AWS4-HMAC-SHA256 Credential=MADEUP/")
    assert "/eu-west-1/es/aws4_request" in signed
    assert unsigned == "-"


def test_a_dead_host_among_several_is_passed_over(trusted, closed_port):
    client = connect(f"http://127.0.0.1:{closed_port}, {trusted.url}/open")
    assert all(client.ping() for _ in range(4))


def test_errors_name_the_cause(trusted, opensearch_url, closed_port, unique):
    assert f"{closed_port}: Connection refused" in failure(f"127.0.0.1:{closed_port}")
    assert "plain http" in failure(opensearch_url.replace("http:", "https:"))
    assert "sent to HTTPS port" in failure(trusted.url.replace("https:", "http:"))
    assert "Dashboards" in failure(f"{trusted.url}/page")
    assert "302" in failure(f"{trusted.url}/moved")
    assert f"no such index [{unique}]" in failure(opensearch_url, lambda c: c.search(index=unique))
    misspelt = {"query": {"mach": {}}}
    assert "unknown query [mach]" in failure(opensearch_url, lambda c: c.search(body=misspelt))


def test_amazons_message_is_shown_without_the_request_that_it_quotes(trusted):
    assert failure(f"{trusted.url}/amazon").endswith("(403): anonymous may not es:ESHttpGet.")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"aggs": {"a": {"histogram": {"field": "n", "interval": 1}}}}, "too many buckets"),
        ({"query": {"script": {"script": "doc['m'].value > 0"}}}, r"runtime error: No field found"),
        ({"query": {"bool": {"must": {"mach": {}}}}}, r"unknown query \[mach\]"),
    ],
)
def test_a_nested_cause_is_shown(client, opensearch_url, unique, body, cause):
    for number in (0, 70_000):
        client.index(index=unique, body={"n": number}, refresh=True)
    assert re.search(cause, failure(opensearch_url, lambda c: c.search(index=unique, body=body)))


def test_a_busy_server_is_tried_again_but_not_for_ever(trusted, monkeypatch):
    monkeypatch.setattr("unbury.opensearch.transport._BUSY_PAUSES", (0.01, 0.01))
    assert "429: Too Many Requests" in failure(f"{trusted.url}/busy")
    assert len(trusted.seen()) == 3


def test_a_silent_server_times_out(env):
    env(TIMEOUT="0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "OPENSEARCH_TIMEOUT" in failure(f"127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("login", ["hunter2", "hunter2@x", "hunter2/x", "hunter2#x", "hunter2,x"])
@pytest.mark.parametrize("place", ["{proxy}/basic", "{proxy}/echo", "{closed}", "127.0.0.1:port"])
def test_a_password_in_the_url_reaches_no_error_or_log(trusted, closed_port, caplog, login, place):
    caplog.set_level(logging.DEBUG)
    address = place.format(proxy=trusted.url[8:], closed=f"127.0.0.1:{closed_port}")
    with pytest.raises(UnburyError) as caught, opensearch_errors():
        connect(f"https://me:{login}@{address}").info()
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "hunter2" not in shown
    assert basic("me", login).split()[1] not in shown


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"USERNAME": "me"}, "OPENSEARCH_PASSWORD is missing"),
        ({"PASSWORD": "hunter2"}, "OPENSEARCH_USERNAME is missing"),
        ({"TOKEN": "hunter2", "API_KEY": "hunter2"}, "one way"),
        ({"TOKEN": "hunter2\nx: y"}, "one word"),
        ({"TOKEN_FILE": "hunter2"}, "No such file"),
        ({"TOKEN_FILE": os.devnull}, "empty"),
        ({"TOKEN": "hunter2", "TOKEN_FILE": "x"}, "not both"),
        ({"CA_CERT": __file__}, "OPENSEARCH_CA_CERT"),
        ({"CLIENT_KEY": "hunter2"}, "OPENSEARCH_CLIENT_CERT is missing"),
        ({"VERIFY_TLS": "maybe"}, "true or false"),
        ({"TIMEOUT": "0"}, "above 0"),
    ],
)
def test_wrong_variables_are_named_but_not_quoted(env, variables, named):
    env(**variables)
    with pytest.raises(InputError, match=named) as caught:
        connect("https://search.test")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "addresses"),
    [
        ("localhost", ["http://localhost:9200"]),
        ("search.test:9201", ["https://search.test:9201"]),
        ("HTTP://search.test/a/b/", ["http://search.test:80/a/b"]),
        ("https://u:p@a.test,b.test:9200", ["https://a.test:443", "https://b.test:9200"]),
        (" http://[::1]:1, https://b.test ", ["http://[::1]:1", "https://b.test:443"]),
    ],
)
def test_url_forms(url, addresses):
    connections = connect(url).transport.connection_pool.connections
    assert sorted(each.host + each.url_prefix for each in connections) == addresses


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("@:/?#,%[] aé\\", max_size=6), st.text("@:/?#,%[] aé\\", max_size=6))
def test_a_raw_password_in_the_url_never_picks_the_host(before, after):
    try:
        client = connect(f"http://me:{before}hunter2{after}@search.test:9200")
    except InputError as error:
        assert "hunter2" not in str(error)
    else:
        assert client.transport.get_connection().host == "http://search.test:9200"
        assert "hunter2" not in repr(client)
