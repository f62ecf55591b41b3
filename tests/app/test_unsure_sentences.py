import io
import sys

import pytest
from rule_helpers import FREIGHT
from scripted_models import ScriptedServer

import stowly
from stowly.api.pack import rulebook_for
from stowly.app.asking import choose_reading
from stowly.core.errors import UnsureError
from stowly.packing import solve


def test_a_terminal_is_asked_and_a_script_is_refused_with_the_choices(monkeypatch, capsys):
    with pytest.raises(UnsureError, match="pumps first => ") as caught:
        rulebook_for(FREIGHT, "pumps first", ask=choose_reading)
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\n2\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    book = rulebook_for(FREIGHT, "pumps first", ask=choose_reading)
    assert book.statements[0].rule.to_dict() == caught.value.choices[1].rules[0]
    assert "2. pump: " in capsys.readouterr().err


def test_the_searchs_clock_starts_after_the_model_has_answered(monkeypatch):
    nobody = {"names": [], "but_not": [], "where": []}
    rule = {"words": "Pumpen unten", "rule": "on_floor", "items": nobody | {"names": ["pump"]}, "others": nobody}
    reply = {"rules": [rule | {"settings": [], "hard": True}], "set_aside": [], "cannot": ""}
    with ScriptedServer([reply]) as server:
        monkeypatch.setenv("STOWLY_MODEL_READS", "all")
        monkeypatch.setattr(solve, "start_clock", lambda *_: len(server.requests))
        monkeypatch.setattr(solve, "solve", lambda rulebook, settings, clock, *_: clock)
        assert stowly.pack(FREIGHT, prefer="Pumpen unten", model="any", model_url=server.url) == 1
