"""For a bug report: no token, no prompt and no answer."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_TOKEN
from homeassistant.core import HomeAssistant


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: ConfigEntry
) -> dict[str, Any]:
    return {
        "entry": async_redact_data(entry.data, {CONF_TOKEN}),
        "reachable": entry.runtime_data.last_update_success,
        "status": entry.runtime_data.data,
    }
