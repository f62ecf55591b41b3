"""One HTML file that holds the viewer and its data, and asks the network for nothing."""

import base64
import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

STATIC = Path(__file__).with_name("static")

_IMPORTED = re.compile(r'from ?"viewer/([\w./-]+)"')
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def offline_page(template: str, module: str, data: dict[str, Any], **values: Any) -> bytes:
    """Fill `template` with `values`. The page runs the viewer's `module`, which reads `data`."""
    import_map, start = _import_map(module), f'import "viewer/{module}";'
    policy = (
        f"default-src 'none'; script-src data: {script_hash(import_map)} {script_hash(start)}; "
        "style-src 'unsafe-inline'; img-src data: blob:; connect-src data: blob:"
    )
    page = _TEMPLATES.get_template(template).render(
        policy=policy,
        import_map=import_map,
        start=start,
        style="".join((STATIC / name).read_text("utf-8") for name in ("base.css", "viewer.css", "report.css")),
        # With no "<" in it, no name can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        **values,
    )
    return page.encode()


def script_hash(script: str) -> str:
    """What a Content-Security-Policy lists to allow this inline script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


@cache
def _import_map(entry: str) -> str:
    """The module and all that it imports, as data URLs: the source runs as written, with no build step."""
    urls: dict[str, str] = {}
    waiting = [entry]
    while waiting:
        if f"viewer/{(name := waiting.pop())}" not in urls:
            source = (STATIC / name).read_text("utf-8")
            urls[f"viewer/{name}"] = "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()
            waiting += _IMPORTED.findall(source)
    return json.dumps({"imports": urls})
