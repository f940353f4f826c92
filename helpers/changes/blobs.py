"""File contents, compressed and deduplicated in a private git repository.

git sees no work tree, so no ignore rule, attribute, hook or nested repository comes into play.
Names and modes are in `history`: git's trees cannot hold an empty folder or a mode such as 600.
"""

import os
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from helpers.base.errors import UserError

SETTINGS = (
    "fastimport.unpackLimit=0",  # a pack is flushed to the disk; a loose object is not
    "core.compression=1",
    "pack.threads=1",  # tidying must not crowd out Core on a small machine
    "pack.windowMemory=48m",
)


class Blobs:
    def __init__(self, repository: Path) -> None:
        self.repository = repository
        self.pack_folder = repository / "objects/pack"

    def create(self) -> None:
        self._run("init", "--quiet", "--bare", "--template=")

    @contextmanager
    def writing(self) -> Iterator[Callable[[bytes], None]]:
        """All that is written is on the disk when the block ends. git starts only if needed."""
        with ExitStack() as stack:
            started: list[subprocess.Popen[bytes]] = []

            def write(content: bytes) -> None:
                if not started:
                    started.append(stack.enter_context(self._start("fast-import", "--depth=0")))
                assert started[0].stdin
                with suppress(BrokenPipeError):  # git's own words follow below
                    started[0].stdin.write(b"blob\ndata %d\n%b\n" % (len(content), content))

            yield write
            for process in started:
                _finish(process)

    def read(self, blobs: Collection[str]) -> dict[str, bytes]:
        if not blobs:
            return {}
        output, position, contents = self._run("cat-file", "--batch", lines=blobs), 0, {}
        for blob in blobs:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise UserError(f"A saved copy is missing from {self.repository}.")
            contents[blob] = output[start : start + int(size)]
            position = start + int(size) + 1
        return contents

    def diff(self, old: bytes, new: bytes) -> bytes:
        """Of two texts that differ. Python's difflib can take minutes on a long file."""
        from tempfile import TemporaryDirectory  # spares the hooks its import

        with TemporaryDirectory(dir=self.repository) as folder:
            files = [Path(folder, "old"), Path(folder, "new")]
            files[0].write_bytes(old)
            files[1].write_bytes(new)
            with self._start("diff", "--no-index", "--text", *map(str, files)) as process:
                return _finish(process, expected=1)

    def sizes_on_disk(self, blobs: Collection[str]) -> dict[str, int]:
        sizes = self._run("cat-file", "--batch-check=%(objectsize:disk)", lines=blobs).split()
        return dict(zip(blobs, map(int, sizes), strict=True))

    def pack(self, names: Mapping[str, str]) -> str:
        """Writes these blobs into one pack, and names it. Those of one name become deltas."""
        lines = [f"{blob} {name}" for blob, name in names.items()]
        prefix = str(self.pack_folder / "pack")
        return "pack-" + self._run("pack-objects", "--quiet", prefix, lines=lines).decode().strip()

    def keep_only(self, packs: Collection[str]) -> None:
        for file in sorted(self.pack_folder.iterdir()):  # an index goes before its pack
            if file.stem not in packs:
                file.unlink()

    def _run(self, *arguments: str, lines: Collection[str] = ()) -> bytes:
        with self._start(*arguments) as process:
            return _finish(process, "".join(f"{line}\n" for line in lines).encode())

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(self.repository),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        settings = [word for setting in SETTINGS for word in ("-c", setting)]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                ["git", *settings, *arguments],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=environment,
                cwd=self.repository.parent,
            )
        except FileNotFoundError as error:
            raise UserError("Checkpoints need git, which is not installed.") from error


def _finish(process: subprocess.Popen[bytes], content: bytes = b"", expected: int = 0) -> bytes:
    output, errors = process.communicate(content)
    if process.returncode != expected:
        said = errors.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"git failed on the saved copies: {said or process.returncode}")
    return output
