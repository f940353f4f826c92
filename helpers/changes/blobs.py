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
        """Yield a function that saves a content. All is on the disk when the block ends."""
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

    def packs(self) -> dict[str, int]:
        """Return each pack's size, by its name."""
        return {pack.stem: pack.stat().st_size for pack in self.pack_folder.glob("pack-*.pack")}

    def looks_intact(self, expected_packs: Collection[str]) -> bool:
        """Tell cheaply whether git can open the repository, and each pack is there to its end."""
        try:
            return (
                (self.repository / "HEAD").read_bytes().startswith(b"ref: refs/")
                and b"bare = true" in (self.repository / "config").read_bytes()
                and (self.repository / "refs").is_dir()
                # A pack ends in its checksum, and its index in that and its own.
                and all(
                    _tail(self.pack_folder / f"{pack}.pack", 20)
                    == _tail(self.pack_folder / f"{pack}.idx", 40)[:20]
                    != bytes(20)
                    for pack in expected_packs or self.packs()
                )
            )
        except OSError:
            return False

    def is_readable(self) -> bool:
        """Tell whether every pack can be read from end to end, which is slow."""
        with suppress(UserError):
            for pack in self.packs():
                self._run("verify-pack", str(self.pack_folder / f"{pack}.idx"))
            return True
        return False

    def unpack_all(self) -> None:
        """Start the repository anew, with what the packs still yield as loose files."""
        for name in ("HEAD", "config"):
            (self.repository / name).unlink(missing_ok=True)
        self.create()
        for index in self.pack_folder.glob("*.idx"):
            index.unlink()
        for pack in self.pack_folder.glob("*.pack"):
            with self._start("unpack-objects", "-r", "-q") as process:
                _, errors = process.communicate(pack.read_bytes())
            if b"No space left" in errors:
                raise UserError(
                    "The saved copies are damaged, and the disk is too full to mend them."
                )
            pack.unlink()

    def existing(self, blobs: Collection[str]) -> set[str]:
        answers = self._run("cat-file", "--batch-check", lines=blobs).decode().splitlines()
        return {answer.split()[0] for answer in answers if not answer.endswith("missing")}

    def sizes_on_disk(self, blobs: Collection[str]) -> dict[str, int]:
        sizes = self._run("cat-file", "--batch-check=%(objectsize:disk)", lines=blobs).split()
        return dict(zip(blobs, map(int, sizes), strict=True))

    def pack(self, names: Mapping[str, str]) -> str:
        """Write these blobs into one pack, and return its name. Those of one path become deltas."""
        lines = [f"{blob} {name[-200:]!a}" for blob, name in names.items()]
        prefix = str(self.pack_folder / "pack")
        return "pack-" + self._run("pack-objects", "--quiet", prefix, lines=lines).decode().strip()

    def keep_only(self, packs: Collection[str]) -> None:
        for file in sorted(self.pack_folder.iterdir()):  # an index goes before its pack
            if file.stem not in packs:
                file.unlink()
        self._run("prune-packed", "--quiet")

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


def _tail(file: Path, count: int) -> bytes:
    with file.open("rb") as opened:
        opened.seek(-count, os.SEEK_END)
        return opened.read()


def _finish(process: subprocess.Popen[bytes], content: bytes = b"") -> bytes:
    output, errors = process.communicate(content)
    if process.returncode:
        said = errors.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(f"git failed on the saved copies: {said or process.returncode}")
    return output
