"""Sends a request to Core as it is given, but for markers, which get their real values back."""

from typing import Any

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.house.action_log import log_action
from helpers.secrets.redactor import Redactor
from helpers.secrets.restore import holds_mask, restore_masked


def post(core: Core, paths: Paths, path: str, body: Json | None) -> Any:
    with log_action(paths, "ha-cli post", "change", {"path": path, "body": body}):
        if holds_mask(body):
            saved = core.get(path) if path.startswith(("/api/config/", "/api/states/")) else None
            body = restore_masked(body, saved, Redactor.for_home(paths))
        return core.post(path, body, slow=True)


def send(core: Core, paths: Paths, message: Json) -> Any:
    """Send one websocket command."""
    if not isinstance(message.get("type"), str):
        raise UserError('The command needs a "type", such as {"type": "get_config"}.')
    with log_action(paths, "ha-cli ws", "change", message):
        if holds_mask(message):
            message = restore_masked(message, _saved(core, message), Redactor.for_home(paths))
        return core.ws(message["type"], **message)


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
