import os

import pytest
from browser import chromium

from stowly.api.pack import warmup


def pytest_sessionstart(session):
    """Compile once, before any worker starts, rather than once in each."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not hasattr(session.config, "workerinput"):
        warmup()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
