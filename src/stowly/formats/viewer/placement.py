"""A placing result as one HTML file."""

import base64
from typing import Any

from stowly.formats.viewer.page import offline_page


def placement_page(result: dict[str, Any], scene_glb: bytes, object_glb: bytes) -> bytes:
    """`result` is the result's document. The GLBs are self-contained, and in its view coordinates."""
    models = {"scene": base64.b64encode(scene_glb).decode(), "object": base64.b64encode(object_glb).decode()}
    return offline_page("placement.html", "placement-page.js", {"result": result, **models}, title=result["text"])
