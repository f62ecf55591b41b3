"""Saving uploaded 3D files, whose names must not lead out of their folder."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from starlette.datastructures import FormData, UploadFile

from stowly.core.errors import InputError

# Nothing that any system reads as a drive, a stream, a way up, or the end of the name.
_UNSAFE_PART = re.compile(r"^[. ]*$|[:\x00-\x1f]")


def save_upload(form: FormData, folder: Path, suffixes: Sequence[str]) -> Path:
    """Write the form's `files` under `folder`, and return the one to open: `main`, or else the only model."""
    uploads = [upload for upload in form.getlist("files") if isinstance(upload, UploadFile)]
    paths = [folder.joinpath(*_safe_parts(upload.filename or "")) for upload in uploads]
    models = [path for path in paths if path.suffix.lower() in suffixes]
    if main := form.get("main"):
        models = [path for path in models if path == folder.joinpath(*_safe_parts(str(main)))]
    if not models:
        raise InputError(f"There is no 3D model among these files. Stowly opens {', '.join(suffixes)}.")
    if len(models) > 1:
        raise InputError("Several of these files are 3D models. Name the one to open in the form field 'main'.")
    for upload, path in zip(uploads, paths, strict=True):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(upload.file, file)
        except OSError as error:
            raise InputError(f"Cannot keep the uploaded file {upload.filename!r}: {error.strerror}.") from error
    return models[0]


def _safe_parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", name)
    if any(map(_UNSAFE_PART.search, parts)):
        raise InputError(
            f"The file name {name!r} is not allowed. It must be a plain name, or a path inside the upload."
        )
    return parts
