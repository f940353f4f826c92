"""Keeps the add-on's status current, by a request that it answers when something changes."""

import asyncio
import logging
from typing import Any

from homeassistant.components import persistent_notification
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryAuthFailed, HomeAssistantError
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed

from .client import BadTokenError, Client
from .const import DOMAIN

PAUSE_S = 0.2
RETRY_S = 2


class Coordinator(DataUpdateCoordinator[dict[str, Any]]):
    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(hass, logging.getLogger(__name__), config_entry=entry, name=DOMAIN)
        self.client = Client(hass, entry.data)
        self.sign_ins: set[str] = set()  # the agents whose notification is showing

    async def follow(self) -> None:
        while not isinstance(self.last_exception, ConfigEntryAuthFailed):
            await asyncio.sleep(PAUSE_S if self.last_update_success else RETRY_S)
            shown = set(self.sign_ins)  # one that begins during the request is not in its answer
            await self.async_refresh()
            for agent in shown - set(self.data["signing_in"]):
                self.sign_ins.discard(agent)
                persistent_notification.async_dismiss(self.hass, sign_in_notification(agent))

    async def _async_update_data(self) -> dict[str, Any]:
        seen = self.data["seen"] if self.data and self.last_update_success else ""
        try:
            return await self.client.call("status", seen=seen)
        except BadTokenError as error:
            raise ConfigEntryAuthFailed(str(error)) from error
        except HomeAssistantError as error:
            raise UpdateFailed(str(error)) from error


def sign_in_notification(agent: str) -> str:
    return f"{DOMAIN}_sign_in_{agent}"
