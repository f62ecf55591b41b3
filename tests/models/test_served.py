import asyncio
import base64
import io
import json
import logging
import re
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from pydantic import BaseModel
from scripted_models import Fault, ScriptedServer

from stowly import InputError
from stowly.models import ModelError, open_model

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")

KEY = "sk-invented-0123456789"
KEY_VARIABLES = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "STOWLY_MODEL_KEY"]
PROVIDERS = {
    "openai": ("openai:gpt-6.1-sol", "/v1"),
    "anthropic": ("anthropic:claude-sonnet-5-5", ""),
    "gemini": ("gemini:gemini-3.5-flash-lite", ""),
    "compatible": ("smollm2:135m", "/v1"),
}


class Count(BaseModel):
    boxes: int


@pytest.fixture(autouse=True)
def invented_keys(monkeypatch):
    for variable in ["STOWLY_MODEL", "STOWLY_MODEL_URL", "GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN"]:
        monkeypatch.delenv(variable, raising=False)
    for variable in KEY_VARIABLES:
        monkeypatch.setenv(variable, KEY)


def ask(server, provider="compatible", parts=("three",)):
    name, suffix = PROVIDERS[provider]
    return open_model(name, server.url + suffix).ask("Count.", parts, Count).boxes


def request_with_picture(provider):
    with ScriptedServer([{"boxes": 3}]) as server:
        assert ask(server, provider, ["three", Image.new("P", (3136, 20))]) == 3
    return server.requests[0]


def size_of(encoded):
    return Image.open(io.BytesIO(base64.urlsafe_b64decode(encoded))).size


@pytest.mark.parametrize("provider", ["openai", "compatible"])
def test_chat_completions_request(provider):
    request = request_with_picture(provider)
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    system, *_, user = request.body["messages"]
    assert system["content"].startswith("Count.")
    assert size_of(user["content"][1]["image_url"]["url"].removeprefix("data:image/png;base64,")) == (1568, 10)
    wanted = request.body["response_format"]["json_schema"]
    assert wanted["strict"] and wanted["schema"]["additionalProperties"] is False
    assert ("temperature" in request.body) == (provider == "compatible")
    assert not {"max_tokens", "max_completion_tokens"} & set(request.body)


def test_a_server_that_ignores_the_schema_finds_it_in_the_prompt():
    with ScriptedServer(
        lambda request: {"boxes": 3} if "boxes" in str(request.body["messages"]) else "Three."
    ) as server:
        assert ask(server) == 3
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("rejected", "message"),
    [
        ("json_schema", "This response_format type is unavailable now"),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
    ],
)
def test_what_a_server_rejects_is_left_out(rejected, message, monkeypatch):
    monkeypatch.setenv("STOWLY_MODEL_TOKENS", "300")
    with ScriptedServer(
        lambda r: Fault(400, message) if f'"{rejected}"' in json.dumps(r.body) else {"boxes": 3}
    ) as server:
        assert ask(server) == 3
    _, second = server.requests
    assert second.body["max_completion_tokens"] == 300 and "boxes" in str(second.body["messages"])


def test_anthropic_request():
    request = request_with_picture("anthropic")
    assert request.path.startswith("/v1/messages") and request.headers["anthropic-version"]
    assert request.headers.get("x-api-key") == KEY or request.headers["authorization"] == f"Bearer {KEY}"
    assert request.body["output_config"]["format"]["schema"]["required"] == ["boxes"]
    assert size_of(request.body["messages"][0]["content"][1]["source"]["data"]) == (1568, 10)
    assert request.body["max_tokens"] and "temperature" not in request.body


def test_gemini_request():
    request = request_with_picture("gemini")
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert request.headers["x-goog-api-key"] == KEY
    assert request.body["generationConfig"]["responseMimeType"] == "application/json"
    assert request.body["generationConfig"]["responseJsonSchema"]["required"] == ["boxes"]
    assert size_of(request.body["contents"][0]["parts"][1]["inlineData"]["data"]) == (1568, 10)


def test_a_schema_too_large_to_enforce_goes_in_the_prompt():
    with ScriptedServer([Fault(400, "Schema is too complex for compilation."), {"boxes": 3}]) as server:
        assert ask(server, "anthropic") == 3
    assert "output_config" not in server.requests[1].body
    assert "boxes" in json.dumps(server.requests[1].body["system"])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_rate_limit_is_waited_out(provider):
    with ScriptedServer([Fault(429, headers={"retry-after": "0.01"}), {"boxes": 3}]) as server:
        assert ask(server, provider) == 3


def test_a_lasting_rate_limit_is_named():
    limited = ScriptedServer(lambda request: Fault(429, headers={"retry-after": "0.01"}))
    with limited, pytest.raises(ModelError, match="rate limit"):
        ask(limited)
    assert len(limited.requests) == 4


@pytest.mark.parametrize("provider", PROVIDERS)
def test_faults_are_named_and_never_show_the_key(provider, caplog):
    caplog.set_level(logging.DEBUG)
    faults = {
        "refused": Fault(ending="refusal"),
        "ran out of room": Fault(ending="length"),
        "did not accept the key": Fault(401, f"Incorrect key {KEY[:12]}***"),
        "not found": Fault(404, f"No such model for {KEY}"),
        "status 400": Fault(400, f"Bad request from {KEY}"),
        "no readable reply": Fault(raw=b"<html>"),
    }
    for cause, fault in faults.items():
        with ScriptedServer([fault]) as server, pytest.raises(ModelError, match=cause) as caught:
            ask(server, provider)
        assert KEY[:12] not in "".join(traceback.format_exception(caught.value))
        assert caught.value.__context__ is None
    assert KEY not in caplog.text
    assert KEY not in repr(open_model(PROVIDERS[provider][0], server.url))


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setenv("STOWLY_MODEL_SECONDS", "1")
    with ScriptedServer([Fault(hang=True)]) as server, pytest.raises(ModelError, match="within 1 s"):
        ask(server)


def test_a_providers_key_does_not_go_to_another_server(monkeypatch):
    monkeypatch.delenv("STOWLY_MODEL_KEY")
    with ScriptedServer([{"boxes": 3}]) as server:
        open_model("gpt-oss", server.url).ask("Count.", ["three"], Count)
    assert KEY not in json.dumps(server.requests[0].headers)


def test_calls_run_in_parallel_and_inside_an_event_loop():
    async def in_a_notebook():
        return ask(server, parts=["n9"])

    with ScriptedServer(lambda request: {"boxes": re.search(r"n(\d)", str(request.body["messages"]))[1]}) as server:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda n: ask(server, parts=[f"n{n}"]), range(4))) == [0, 1, 2, 3]
        assert asyncio.run(in_a_notebook()) == 9


def test_the_environment_names_a_model(monkeypatch):
    assert open_model(None, None) is None
    with ScriptedServer([{"boxes": 3}]) as server:
        monkeypatch.setenv("STOWLY_MODEL", "smollm2")
        monkeypatch.setenv("STOWLY_MODEL_URL", server.url)
        assert open_model(None, None).ask("Count.", ["three"], Count).boxes == 3


@pytest.mark.parametrize(
    ("name", "url", "cause"),
    [
        ("llama3", None, "who serves"),
        ("gpt-oss:20b", None, "who serves"),
        ("claude-sonnet-5-5", None, "ANTHROPIC_API_KEY"),
        (None, "http://localhost/v1", "without its name"),
        ("llama3", "localhost:11434", "must look like"),
        ("llama3", f"http://me:{KEY}@localhost/v1", "no password"),
    ],
)
def test_unclear_names_are_refused(monkeypatch, name, url, cause):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(InputError, match=cause) as caught:
        open_model(name, url)
    assert KEY not in str(caught.value)
