"""From a model's name and address to a client for it."""

import os
import re
from dataclasses import replace
from importlib import import_module
from urllib.parse import urlsplit

from stowly.core.errors import InputError, needs_extra
from stowly.models.model import Model

DEFAULT_SECONDS = 120

_PREFIXES = {"openai": "openai", "anthropic": "anthropic", "gemini": "gemini", "google": "gemini"}
_FAMILIES = {"openai": ("gpt-", "o1", "o3", "o4"), "anthropic": ("claude-",), "gemini": ("gemini-",)}
_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    # A provider's key must never go to some other server by default.
    "compatible": ("STOWLY_MODEL_KEY",),
}


def open_model(name: str | Model | None = None, url: str | None = None, reads_all: bool = False) -> Model | None:
    """The model that `name` (or STOWLY_MODEL) and `url` (or STOWLY_MODEL_URL) name, or None. Sends nothing."""
    model = name if isinstance(name, Model) else _open(name, url)
    if model is None and reads_all:
        raise InputError("No model is named to read the sentences. Add --model NAME.")
    wanted = reads_all or os.environ.get("STOWLY_MODEL_READS") == "all"
    return replace(model, reads_all=True) if model and wanted else model


def default_name() -> str:
    """Of the model that serves where the caller names none. It may be empty."""
    return os.environ.get("STOWLY_MODEL", "").strip()


def _open(name: str | None, url: str | None) -> Model | None:
    if not name:
        # The address in the environment belongs to the model in the environment.
        name = default_name()
        url = url or (os.environ.get("STOWLY_MODEL_URL") if name else None)
    if not name:
        if url:
            raise InputError("A model's address was given without its name. Add --model NAME.")
        return None

    prefix, _, rest = name.partition(":")
    if prefix == "local" and rest:
        if url:
            raise InputError(f"{name} runs inside this process, so it takes no --model-url.")
        return Model(name, import_module("stowly.models.local").LocalBackend(rest))
    if url:
        _check_url(url)
    provider, model_name = (_PREFIXES[prefix], rest) if prefix in _PREFIXES and rest else (_provider(name, url), name)
    key = _key(provider, required=not url)
    seconds, tokens = _whole_number("STOWLY_MODEL_SECONDS") or DEFAULT_SECONDS, _whole_number("STOWLY_MODEL_TOKENS")
    with needs_extra("llm", "A language model"):
        from stowly.models.served import ServedBackend

        return Model(
            name, ServedBackend(provider, model_name, url or None, key, _KEY_VARIABLES[provider][0], seconds, tokens)
        )


def _provider(name: str, url: str | None) -> str:
    if url:
        return "compatible"
    for provider, starts in _FAMILIES.items():
        # A colon marks a local server's tag, as in gpt-oss:20b.
        if name.startswith(starts) and ":" not in name:
            return provider
    raise InputError(
        f"It is not clear who serves the model {name!r}. Write openai:NAME, anthropic:NAME, gemini:NAME or "
        "local:NAME, or give an OpenAI-compatible server with --model-url, such as http://localhost:11434/v1."
    )


def _check_url(url: str) -> None:
    # No message repeats the address, because it may hold a secret.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InputError("The model's address must look like http://localhost:11434/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError("The model's address may hold no password or query. Put a key in STOWLY_MODEL_KEY.")


def _key(provider: str, required: bool) -> str | None:
    for variable in _KEY_VARIABLES[provider]:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()) or " " in key:
                raise InputError(f"{variable} holds a space or another character that no key has. Paste it again.")
            return key
    if required:
        raise InputError(f"This model needs a key. Set {_KEY_VARIABLES[provider][0]} in the environment.")
    return None


def _whole_number(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not re.fullmatch("[1-9][0-9]{0,6}", text):
        raise InputError(f"{variable} must be a whole number above 0.")
    return int(text) if text else None
