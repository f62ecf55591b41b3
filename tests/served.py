"""A real Stowly server on a free loopback port, for tests."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from stowly.app.server.application import create_app
from stowly.app.server.settings import Settings


@contextmanager
def served(port=0, **settings):
    """The server's address."""
    warm = threading.Event()
    warm.set()
    listener = socket.create_server(("127.0.0.1", port))
    config = uvicorn.Config(
        create_app(Settings(**settings), warm), log_level="warning", ws="none", timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
