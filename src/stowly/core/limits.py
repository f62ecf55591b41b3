"""Input past these limits is refused before any work is spent on it."""

from stowly.core.errors import InputError

MAX_BOXES = 200_000
MAX_ITEMS = 20_000
MAX_OBSTACLES = 100
MAX_CONTAINER_TYPES = 200
MAX_LENGTH = 10**9
MAX_WEIGHT = 10**15
MAX_DOCUMENT_BYTES = 100 * 2**20
MAX_SENTENCE_CHARACTERS = 2_000
MAX_RULES = 2_000
MAX_SECONDS = 86_400
MAX_BASELINE_BOXES = 1_000
MAX_LIST_ROWS = 1_000_000
MAX_LIST_COLUMNS = 1_000
MAX_LIST_CELLS = 30_000_000
MAX_CELL_CHARACTERS = 32_767
MAX_UNZIPPED_BYTES = 1_000 * 2**20
MAX_SCENE_BYTES = 2**30
MAX_SCENE_NODES = 200_000
MAX_TRIANGLES = 10_000_000
MAX_POSES = 50
MAX_TRAINING_MINUTES = 100_000
MAX_REQUEST_BYTES = 50 * 2**20
MAX_SCENE_UPLOAD_BYTES = 300 * 2**20
MAX_UPLOAD_FILES = 1_000


def require_at_most(amount: float, limit: float, what: str) -> None:
    """Refuse `amount` of `what`, such as "boxes in one problem", if it is past `limit`."""
    if amount > limit:
        raise InputError(f"Too many {what}: {amount:,} where the limit is {limit:,}.")
