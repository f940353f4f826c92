"""The parts of a home that can name things, and those of them that Core keeps outside the YAML."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError

DocumentKind = Literal["automation", "script", "scene", "section", "dashboard", "helper", "energy"]
SAVED_WITHIN_S = 3  # Core saves its config entries a second after a change


class Document(NamedTuple):
    kind: DocumentKind
    # An item's id, a section's domain, a helper's config entry, or a dashboard's path or file.
    key: str
    title: str
    value: Any
    is_stored: bool = False  # Core keeps it, and no YAML file


def stored_documents(core: Core, config: Path) -> list[Document]:
    """Return the dashboards, helpers and energy settings that are edited in the UI."""
    return [*_dashboards(core), *_helpers(core, config), *_energy(core)]


def stored_dashboard(url_path: str, value: Any) -> Document:
    return Document("dashboard", url_path, f"dashboard {url_path or 'Overview'}", value, True)


def _dashboards(core: Core) -> Iterator[Document]:
    with suppress(RefusedError):  # a home without the frontend
        listed = {one["url_path"]: one["mode"] for one in core.ws("lovelace/dashboards/list")}
        # The default dashboard is listed only once it has been given a path.
        if "lovelace" not in listed and core.ws("lovelace/info").get("mode") != "yaml":
            listed[""] = "storage"
        for path in (path for path, mode in listed.items() if mode == "storage"):
            with suppress(RefusedError):  # none has been saved
                yield stored_dashboard(path, core.ws("lovelace/config", url_path=path or None))


def _helpers(core: Core, config: Path) -> Iterator[Document]:
    """Read helpers' options from Core's file, since its API shows them only in a form."""
    live = core.ws("config_entries/get", type_filter=["helper"])
    file = config / ".storage/core.config_entries"
    changed = max((entry["modified_at"] for entry in live), default=0)
    while time.time() < changed + SAVED_WITHIN_S and _saved_at(file) < changed:
        time.sleep(0.05)
    saved: dict[str, Json] = {}
    with suppress(FileNotFoundError):  # a copy of the folder
        entries = json.loads(file.read_bytes())["data"]["entries"] if live else []
        saved = {entry["entry_id"]: entry for entry in entries}
    for entry in live:
        if not entry["disabled_by"] and (one := saved.get(entry["entry_id"])):
            title = f"{entry['domain']} helper '{entry['title']}'"
            yield Document("helper", entry["entry_id"], title, one["data"] | one["options"], True)


def _saved_at(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0


def _energy(core: Core) -> Iterator[Document]:
    with suppress(RefusedError):  # it has not been set up
        yield Document("energy", "", "energy settings", core.ws("energy/get_prefs"), True)
