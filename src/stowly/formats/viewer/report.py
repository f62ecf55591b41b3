"""A plan as one HTML file: a 3D view on screen, and loading instructions on paper."""

from stowly.cargo import Plan
from stowly.formats.viewer.page import offline_page
from stowly.formats.viewer.plan_view import plan_view

# A crew's load has a picture for each wall. Elsewhere each
# step has a picture of its own until there would be more than this; then several steps share one.
_PICTURES = 120
_STEPS_IN_A_PICTURE = 12


def plan_html(plan: Plan) -> bytes:
    view = plan_view(plan)
    steps = sum(
        len(container["steps"])
        for container in view["containers"]
        if not container["walls"] and container["deck"] is None
    )
    together = min(1 + steps // _PICTURES, _STEPS_IN_A_PICTURE)
    return offline_page("report.html", "report-page.js", view, title=view["headline"], view=view, together=together)
