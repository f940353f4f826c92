"""Times the snapshot and a whole consultation: script/isolated python -m bench.consult"""

import os
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from bench.changes import FILES, FILES_PER_FOLDER, Row, median
from bench.house import write_packages
from helpers.base.paths import Paths
from helpers.consult.settings import CONSULTANTS
from helpers.consult.snapshot import take_snapshot
from helpers.consult.workdir import new_workdir
from tests.fakes.consultants import ConsultCommand
from tests.fakes.issuer import Issuer
from tests.fakes.model import MockModel

SECRETS, FILE_BYTES = 100, 4_000


def fill(config: Path, count: int) -> None:
    """A tenth is YAML packages. The rest is real Python, cut from the standard library."""
    write_packages(config, count // 10)
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = "".join(file.read_text(encoding="utf-8") for file in sources)
    starts = cycle(range(0, len(text) - FILE_BYTES, FILE_BYTES))
    for number, start in zip(range(count - count // 10), starts, strict=False):
        file = config / f"custom_components/c{number // FILES_PER_FOLDER}/f{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text[start : start + FILE_BYTES])
    secrets = (f"password_{number}: {os.urandom(9).hex()}\n" for number in range(SECRETS))
    (config / "secrets.yaml").write_text("".join(secrets))
    os.sync()


def snapshots(paths: Paths, count: int) -> Iterator[Row]:
    fill(paths.config, count)

    def once() -> float:
        with new_workdir(paths) as (root, _):
            start = time.perf_counter()
            take_snapshot(paths, root / "config")
            taken = time.perf_counter() - start
            assert len(list(root.glob("config/*/*/*.py"))) > count * 0.89
        return taken * 1_000

    label = f"A snapshot of {count:,} files, with {SECRETS} secrets"
    yield label, median(once, 5 if count == FILES else 1), 1_000 if count == FILES else None


def consultations(paths: Paths) -> Iterator[Row]:
    paths.config.mkdir()
    with Issuer(paths.config.parent) as issuer:
        consult = ConsultCommand(paths, MockModel(), issuer)

        def once(name: str) -> float:
            start = time.perf_counter()
            assert consult.ask(name)["answer"]
            return (time.perf_counter() - start) * 1_000

        for name in CONSULTANTS:
            label = f"`consult --agent {name}`, with a model that answers at once"
            yield label, median(lambda: once(name), 3), None


def main() -> None:
    print("| What | Median, ms | Target, ms |\n|---|---|---|")
    parts = (lambda p: snapshots(p, FILES), lambda p: snapshots(p, FILES * 10), consultations)
    for part in parts:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for label, taken, target in part(Paths(Path(scratch, "config"), Path(scratch, "data"))):
                print(f"| {label} | {taken:,.0f} | {f'{target:,}' if target else ''} |", flush=True)


if __name__ == "__main__":
    main()
