"""Stores one received file, in a process of its own so that decoding cannot hurt the terminal.

    python -m helpers.uploads.worker RECEIVED STEM ORIGINAL_NAME

It prints the stored name, or the reason for a refusal with exit code 2.
"""

import os
import re
import resource
import sys
from contextlib import suppress
from pathlib import Path

from PIL import UnidentifiedImageError

from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.uploads.convert import convert, open_image

REFUSED = 2
MEMORY_CAP = 1_400 << 20  # enough for the largest picture allowed, with transparency
MEMORY_FLOOR = 200 << 20
SECONDS_CAP = 120
NOT_TEXT = re.compile(rb"[\x00-\x06\x10-\x19\x1c-\x1f]")
PICTURE_OR_NO_SUFFIX = re.compile(r"^[^.]*$|\.(png|jpe?g|gif|webp)$", re.IGNORECASE)
PDF_OR_TEXT_SUFFIX = re.compile(r"\.(pdf|txt)$", re.IGNORECASE)


def store(received: Path, stem: str, original_name: str) -> str:
    """Store the file as a picture, a PDF or text, and return its new name."""
    try:
        suffix, content = convert(open_image(received))
    except UnidentifiedImageError:
        content, name = received.read_bytes(), _text_name(original_name)
        if content.startswith(b"%PDF-"):  # agents tell a PDF by its name
            suffix = f"-{re.sub(PDF_OR_TEXT_SUFFIX, '', name)}.pdf"
        else:
            suffix, content = f"-{name}", _as_text(content)
    except MemoryError as error:
        raise UserError("There is not enough free memory to read this picture.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UserError(f"The picture is damaged: {str(error).strip()}") from error
    write_atomic(received.with_name(stem + suffix), content)
    return stem + suffix


def _as_text(content: bytes) -> bytes:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # as Windows saves logs; tools want UTF-8
        content = content.decode("utf-16", errors="replace").encode()
    if not content:
        raise UserError("The file is empty.")
    if NOT_TEXT.search(content, 0, 8192) or content.startswith((b"\x89PNG", b"\xff\xd8")):
        raise UserError(
            "The file is damaged, or is not text, a PDF, or a PNG, JPEG, GIF, WebP, HEIC, AVIF,"
            " BMP or TIFF picture."
        )
    return content


def _text_name(original: str) -> str:
    name = re.sub(r"[^\w.-]+", "_", original, flags=re.ASCII)[-80:] or "text"
    return f"{name}.txt" if PICTURE_OR_NO_SUFFIX.search(name) else name


def _restrain() -> None:
    os.nice(19)
    memory = MEMORY_CAP
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
        if available := re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text()):
            memory = min(memory, max(MEMORY_FLOOR, int(available[1]) * 1024 * 3 // 4))
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


if __name__ == "__main__":
    _restrain()
    try:
        print(store(Path(sys.argv[1]), *sys.argv[2:]))
    except (UserError, OSError) as refusal:
        print(refusal)
        sys.exit(REFUSED)
