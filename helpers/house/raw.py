"""Sends a request to Core as it is given, but for markers, which get their real values back."""

import re
import time
from itertools import islice, takewhile
from typing import Any

from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.compact.tables import rows_in
from helpers.ha.core import Core, Json
from helpers.house.action_log import log_action
from helpers.house.report import ApiAnswer
from helpers.secrets.redactor import Redactor
from helpers.secrets.restore import holds_mask, restore_masked
from helpers.uploads.store import prune

BY_EVENTS = re.compile(
    r"render_template|system_health/info|assist_pipeline/run"
    r"|(.*/)?(subscribe\w*|\w*stream|start_preview)"
)
MAX_EVENTS = 1_000
PICTURES = {b"\xff\xd8": ".jpg", b"\x89PNG": ".png", b"GIF8": ".gif", b"RIFF": ".webp"}


def get(core: Core, paths: Paths, path: str) -> ApiAnswer:
    """Return the answer. A picture is saved among the uploads, which the agent may view."""
    value = core.get(path)
    if not isinstance(value, bytes):
        return _answer(core, value)
    suffix = next((suffix for start, suffix in PICTURES.items() if value.startswith(start)), None)
    if not suffix:  # such as SVG
        return ApiAnswer(value.decode(errors="replace"))
    name = "_".join(re.findall("[A-Za-z0-9]+", path.partition("?")[0].rpartition("/")[2]))[:80]
    file = paths.images / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}{suffix}"
    write_atomic(file, value, durable=False)
    prune(paths, options_or_defaults(paths))
    return ApiAnswer({"picture": str(file)})


def post(core: Core, paths: Paths, path: str, body: Json | None) -> Any:
    with log_action(paths, "ha-cli post", "change", {"path": path, "body": body}):
        if holds_mask(body):
            saved = core.get(path) if path.startswith(("/api/config/", "/api/states/")) else None
            body = restore_masked(body, saved, Redactor.for_home(paths))
        return core.post(path, body, slow=True)


def send(core: Core, paths: Paths, message: Json, wait: float) -> ApiAnswer:
    """Send one websocket command."""
    if not isinstance(message.get("type"), str):
        raise UserError('The command needs a "type", such as {"type": "get_config"}.')
    with log_action(paths, "ha-cli ws", "change", message):
        if holds_mask(message):
            message = restore_masked(message, _saved(core, message), Redactor.for_home(paths))
        if BY_EVENTS.fullmatch(message["type"]):
            return ApiAnswer(_events(core, message, wait))
        return _answer(core, core.ws(message["type"], **message))


def _answer(core: Core, value: Any) -> ApiAnswer:
    return ApiAnswer(value, core.zone() if rows_in(value) else None)


def _events(core: Core, message: Json, wait: float) -> Any:
    """Return the answer that events bring, or for a stream all that come within `wait` seconds."""
    command = message["type"]
    has_end = command in ("render_template", "system_health/info")
    with core.subscription(command, None if has_end else wait, **message) as events:
        if command == "render_template":
            return next(events)
        if not has_end:
            return list(islice(events, MAX_EVENTS))
        health = next(events)["data"]
        for event in takewhile(lambda event: event["type"] != "finish", events):
            health[event["domain"]]["info"][event["key"]] = event.get("data", event.get("error"))
        return health


def _saved(core: Core, message: Json) -> Any:
    """Return what a command would replace, in the command's own shape."""
    collection, _, verb = message["type"].rpartition("/")
    if message["type"] == "lovelace/config/save":
        return {"config": core.ws(collection, url_path=message.get("url_path"))}
    if message["type"] == "energy/save_prefs":
        return core.ws("energy/get_prefs")
    if message["type"] == "config/entity_registry/update":
        return core.ws(f"{collection}/get", entity_id=message.get("entity_id"))
    if verb == "update":  # helpers, dashboard resources and the other registries
        ids = {str(value) for key, value in message.items() if key.endswith("_id")}
        items = core.ws(f"{collection}/list")
        return next((item for item in items if str(item.get("id")) in ids), None)
    return None
