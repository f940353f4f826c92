"""The user's options: `options.json` in the data folder, which the Supervisor writes."""

from typing import Annotated, Literal

import msgspec

from helpers.base.errors import UserError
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
    claude_desktop: bool = False
    monitor: bool = True
    monitor_interval_minutes: Annotated[int, msgspec.Meta(ge=1, le=1_440)] = 5


# Nothing is deleted by a limit that the user did not choose, so a bad one counts as the highest.
KEEP_EVERYTHING = {
    **dict.fromkeys(("transcript_max_kib", "image_keep_mib", "changes_keep_mib"), 102_400),
    **dict.fromkeys(("image_keep_days", "changes_keep_days"), 3_650),
    "transcript_backups": 20,
}


def load_options(paths: Paths) -> Options:
    return read_options(paths)[0]


def read_options(paths: Paths) -> tuple[Options, str]:
    """Return the options, and what is wrong with them. A bad option affects only itself."""
    try:
        given = read_record(paths.data / "options.json", dict[str, object]) or {}
    except UserError as error:
        return msgspec.convert(KEEP_EVERYTHING, Options), f"{error} The defaults are in use."
    problems = []
    for name, value in list(given.items()):
        try:
            msgspec.convert({name: value}, Options)
        except msgspec.ValidationError as error:
            reason = str(error).partition(" - at ")[0]
            instead = (
                "Nothing is deleted by it" if name in KEEP_EVERYTHING else "Its default is in use"
            )
            problems.append(f"The option {name} is not valid: {reason}. {instead}.")
            del given[name]
            given |= {name: KEEP_EVERYTHING[name]} if name in KEEP_EVERYTHING else {}
    return msgspec.convert(given, Options), " ".join(problems)
