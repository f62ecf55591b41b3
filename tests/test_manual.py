"""The manual's links lead somewhere, and its commands name real options and files."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from stowly.app.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_name_real_options_and_examples(page):
    commands = get_command(app).commands
    for line in re.findall(r"^stowly (.*)$", page.read_text("utf-8").replace("\\\n", ""), re.M):
        name, *words = shlex.split(line.partition("&&")[0], comments=True)
        options = {option for each in commands[name].params for option in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options
        assert all((ROOT / word).exists() for word in words if word.startswith("examples/"))
