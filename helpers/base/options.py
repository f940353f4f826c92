"""The user's options: `options.json` in the data folder, which the Supervisor writes."""

from typing import Annotated, Literal

import msgspec

from helpers.base.paths import Paths
from helpers.base.stored import read_record

# No leading dash and no space, so a name cannot be taken for an installer's flag.
AptPackage = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9][a-z0-9+.-]*[a-z0-9+]\Z")]
PipPackage = Annotated[
    str, msgspec.Meta(pattern=r"^[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?([=<>~!]=?[\w.*,=<>!]+)?\Z")
]
OneLine = Annotated[str, msgspec.Meta(pattern=r"^[^\x00-\x1f]*\Z")]


class Variable(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")]
    value: Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*\Z")]


class Options(msgspec.Struct, frozen=True, kw_only=True):
    agent: Literal["codex", "claude"] = "codex"
    auto_launch: bool = True
    permission_mode: Literal["ask", "auto", "full"] = "ask"
    mask_secrets: bool = True
    use_api_key: bool = False
    git_name: OneLine = ""
    git_email: OneLine = ""
    apt_packages: tuple[AptPackage, ...] = ()
    pip_packages: tuple[PipPackage, ...] = ()
    environment: tuple[Variable, ...] = ()
    codex_mcp: bool = True
    claude_mcp: bool = True
    history_limit: Annotated[int, msgspec.Meta(ge=1_000, le=200_000)] = 50_000
    transcript: bool = True
    transcript_max_kib: Annotated[int, msgspec.Meta(ge=16, le=102_400)] = 1_024
    transcript_backups: Annotated[int, msgspec.Meta(ge=0, le=20)] = 2
    image_keep_days: Annotated[int, msgspec.Meta(ge=1, le=3_650)] = 30
    image_keep_mib: Annotated[int, msgspec.Meta(ge=64, le=102_400)] = 256
    changes_keep_days: Annotated[int, msgspec.Meta(ge=1, le=3_650)] = 30
    changes_keep_mib: Annotated[int, msgspec.Meta(ge=1, le=102_400)] = 200
    changes_exclude: tuple[str, ...] = ()
    dashboard_check: bool = False
    monitor: bool = True
    monitor_interval_minutes: Annotated[int, msgspec.Meta(ge=1, le=1_440)] = 5


def load_options(paths: Paths) -> Options:
    return read_record(paths.data / "options.json", Options) or Options()
