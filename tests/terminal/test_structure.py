"""What keeps the source easy to follow."""

import re
import subprocess
import sys
from collections import Counter

from terminal.cli.main import SUBCOMMANDS, main
from tests.fakes.agent_home import ROOT

BLOCKING = """
import asyncio, pathlib
from helpers.base.stored import read_record
from tests.strict_server import forbid_blocking_calls

async def read():
    await asyncio.to_thread(read_record, pathlib.Path("hacs.json"), dict)
    print("in a thread", flush=True)
    read_record(pathlib.Path("hacs.json"), dict)

forbid_blocking_calls()
asyncio.run(read())
"""


def python(source):
    return subprocess.run([sys.executable, "-c", source], cwd=ROOT, capture_output=True, text=True)


def test_a_blocking_call_on_the_event_loop_is_reported():
    done = python(BLOCKING)
    assert done.stdout == "in a thread\n"
    assert done.stderr.startswith("Traceback of a blocking call to io.TextIOWrapper.read")


def test_the_server_starts_without_what_only_operations_need():
    loaded = python("import sys, terminal.cli.serve; print(*sys.modules)").stdout.split()
    assert "terminal.operations.table" in loaded
    assert not {"sqlite3", "segno", "websocket", "helpers.changes.history"} & set(loaded)


def test_each_class_name_has_one_meaning():
    files = (file for top in ("helpers", "terminal") for file in (ROOT / top).rglob("*.py"))
    names = Counter(
        name for file in files for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text())
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_each_listed_command_exists():
    assert [main.get_command(None, name).name for name in SUBCOMMANDS] == list(SUBCOMMANDS)
