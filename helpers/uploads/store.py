"""The `images/` folder: what may go in, under which name, and for how long."""

import re
import time
from contextlib import suppress
from pathlib import Path

from helpers.base.clock import expiry_time
from helpers.base.errors import UserError
from helpers.base.options import Options
from helpers.base.paths import Paths

MAX_UPLOAD_BYTES = 50 << 20
IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg"}
STORED_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
ABANDONED_S = 3600  # for the partial files of a server that was killed


def is_image(file: Path) -> bool:
    return file.suffix in IMAGE_TYPES


def find_upload(paths: Paths, name: str) -> Path:
    if STORED_NAME.fullmatch(name) and (paths.images / name).is_file():
        return paths.images / name
    raise UserError("An attached file is no longer stored. Remove it and attach it again.")


def prune(paths: Paths, options: Options) -> None:
    """Delete all but the newest files that are within both the age and the size limit."""
    with suppress(FileNotFoundError):
        files = [(file.stat(), file) for file in paths.images.iterdir() if file.is_file()]
        expiry = expiry_time(paths, options.image_keep_days)
        room = options.image_keep_mib << 20
        for stat, file in sorted(files, key=lambda entry: -entry[0].st_mtime):
            age_s = time.time() - stat.st_mtime
            if file.name.startswith("."):
                expired = age_s > ABANDONED_S
            else:
                room -= stat.st_size
                expired = room < 0 or stat.st_mtime < expiry
            if expired:
                file.unlink()
