"""Runs a script from standard input inside a consultant's walls, in BusyBox or in Node."""

import os
import shutil
import sys
from pathlib import Path

from helpers.agents.kimi import Kimi
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.consult import kit
from helpers.consult.cell import Cell
from helpers.consult.snapshot import take_snapshot
from helpers.consult.stage import new_stage
from helpers.consult.walls import FIRST_USER, find_walls

paths = Paths.find()
command = Kimi().command("-") if sys.argv[1] == "node" else [shutil.which("busybox"), "sh"]
with new_stage(paths) as (root, _):
    walls, programs = find_walls(root), kit.with_libraries([Path(command[0])], ())
    take_snapshot(paths, root / "config")
    kit.copy_network_files(root)
    kit.furnish(root, programs, paths.cache / "kit")
    (root / "scratch/claude").mkdir(mode=0o700)
    write_atomic(root / "scratch/codex/home/auth.json", b"{}", 0o644)
    (root / "scratch/codex").chmod(0o700)
    if walls.jail:
        os.chown(root / "scratch/codex", FIRST_USER + 2, FIRST_USER + 2)
    cell = Cell(root, walls, FIRST_USER, root / "scratch/claude", programs)
    environment = {"HOME": str(cell.inside(cell.scratch)), "OPENSSL_CONF": os.devnull}
    cell.run(command, environment, (sys.stdin, sys.stdout, sys.stderr), lambda: True)
