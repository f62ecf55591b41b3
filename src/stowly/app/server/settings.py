"""What whoever starts the server decides. No request can change any of it."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stowly.models import Model


@dataclass(frozen=True)
class Settings:
    token: str | None = None
    """With one, every API request must carry it. Without, only requests addressed to this machine are answered."""
    jobs: int = 2
    max_seconds: float = 120
    queue_seconds: float = 3
    """How long a request waits for its turn before it is told that the server is busy."""
    upload_seconds: float = 120
    model: "Model | None" = None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
