"""Runs a script from standard input inside a consultant's sandbox, in BusyBox or in Node."""

import os
import shutil
import sys
from pathlib import Path

from helpers.agents.kimi import Kimi
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.consult import system_files
from helpers.consult.isolation import FIRST_USER, detect_isolation
from helpers.consult.sandbox import Sandbox
from helpers.consult.snapshot import take_snapshot
from helpers.consult.workdir import new_workdir

paths = Paths.find()
command = Kimi().command("-") if sys.argv[1] == "node" else [shutil.which("busybox"), "sh"]
with new_workdir(paths) as (root, _):
    isolation, programs = (
        detect_isolation(root),
        system_files.with_libraries([Path(command[0])], ()),
    )
    take_snapshot(paths, root / "config")
    system_files.copy_network_files(root)
    system_files.populate_chroot(root, programs, paths.cache / "programs")
    (root / "scratch/claude").mkdir(mode=0o700)
    write_atomic(root / "scratch/codex/home/auth.json", b"{}", 0o644)
    (root / "scratch/codex").chmod(0o700)
    if isolation.chroot:
        os.chown(root / "scratch/codex", FIRST_USER + 2, FIRST_USER + 2)
    sandbox = Sandbox(root, isolation, FIRST_USER, root / "scratch/claude", programs)
    environment = {"HOME": str(sandbox.inside(sandbox.scratch)), "OPENSSL_CONF": os.devnull}
    sandbox.run(command, environment, (sys.stdin, sys.stdout, sys.stderr), lambda: True)
