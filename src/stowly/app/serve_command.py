"""`stowly serve`."""

import secrets
import socket
import threading
from typing import Annotated

import typer

from stowly.core.errors import InputError

_SHORTEST_TOKEN = 8


def serve(
    host: Annotated[str, typer.Option(help="Address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="STOWLY_TOKEN", help="Secret that requests must carry. Made up if needed.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Most packing and placing jobs at once.")] = 2,
    max_seconds: Annotated[float, typer.Option(min=1, help="Longest search that a request may ask for.")] = 120,
    model: Annotated[str | None, typer.Option(help="Language model for what the built-in reader declines.")] = None,
    model_url: Annotated[str | None, typer.Option(help="Its server, if that is OpenAI-compatible.")] = None,
) -> None:
    """Serve the web page and the HTTP API."""
    import uvicorn

    from stowly.app.server.application import create_app
    from stowly.app.server.settings import Settings, is_loopback
    from stowly.models import open_model

    if token is not None and not (len(token) >= _SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)):
        raise InputError(f"A token needs at least {_SHORTEST_TOKEN} ASCII characters, and no spaces.")
    if token is None and not is_loopback(host):
        token = secrets.token_urlsafe(24)
        typer.echo(f"Other machines can reach this address, so requests need this token: {token}")
    settings = Settings(token, jobs, max_seconds, model=open_model(model, model_url))
    listener, warm = _listen(host, port), threading.Event()
    threading.Thread(target=_warm_up, args=(warm,), daemon=True).start()
    config = uvicorn.Config(create_app(settings, warm), log_level="warning", ws="none", timeout_graceful_shutdown=1)
    shown = {"0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(
        host, f"[{host}]" if ":" in host else host
    )
    typer.echo(f"Stowly is at http://{shown}:{listener.getsockname()[1]}/  (Ctrl-C stops it)")
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None
    # Otherwise each small answer on a kept connection waits some 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(warm: threading.Event) -> None:
    from stowly.api.pack import warmup

    try:
        warmup()
    finally:
        warm.set()
