"""Set-up: one click after the Supervisor's discovery, or an address and a token without one."""

from collections.abc import Mapping
from typing import Any

import voluptuous as vol
from homeassistant.config_entries import SOURCE_REAUTH, ConfigFlow, ConfigFlowResult
from homeassistant.const import CONF_HOST, CONF_PORT, CONF_TOKEN, CONF_URL
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.service_info.hassio import HassioServiceInfo

from .client import BadTokenError, Client
from .const import DOMAIN, TITLE

BY_HAND = vol.Schema({vol.Required(CONF_URL): str, vol.Required(CONF_TOKEN): str})


class AgentTerminalFlow(ConfigFlow, domain=DOMAIN):
    VERSION = 1
    _found: dict[str, str]
    _addon: str

    async def async_step_hassio(self, discovery_info: HassioServiceInfo) -> ConfigFlowResult:
        # Any add-on may announce any service, and this one would be sent every prompt.
        config, slug = discovery_info.config, discovery_info.slug
        if slug.partition("_")[2] != DOMAIN or config[CONF_HOST] != slug.replace("_", "-"):
            return self.async_abort(reason="not_our_addon")
        url = f"http://{config[CONF_HOST]}:{config[CONF_PORT]}"
        self._found, self._addon = {CONF_URL: url, CONF_TOKEN: config[CONF_TOKEN]}, slug
        for entry in self._async_current_entries(include_ignore=False):
            if entry.data[CONF_URL] == url:  # a reinstalled add-on has a new token
                return self.async_update_reload_and_abort(
                    entry,
                    data=self._found,
                    reason="already_configured",
                    reload_even_if_entry_is_unchanged=False,
                )
        await self.async_set_unique_id(DOMAIN)
        self._abort_if_unique_id_configured()
        return await self.async_step_hassio_confirm()

    async def async_step_hassio_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        errors = {} if user_input is None else await self._try(self._found)
        if user_input is None or errors:
            return self.async_show_form(
                step_id="hassio_confirm",
                errors=errors,
                description_placeholders={"addon": self._addon},
            )
        return self.async_create_entry(title=TITLE, data=self._found)

    async def async_step_reauth(self, entry_data: Mapping[str, Any]) -> ConfigFlowResult:
        return await self.async_step_user()

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        if self.source != SOURCE_REAUTH:
            await self.async_set_unique_id(DOMAIN)
            self._abort_if_unique_id_configured()
        data = {key: value.strip().rstrip("/") for key, value in (user_input or {}).items()}
        errors = await self._try(data) if data else {}
        if not data or errors:
            schema = self.add_suggested_values_to_schema(BY_HAND, data)
            return self.async_show_form(step_id="user", data_schema=schema, errors=errors)
        if self.source == SOURCE_REAUTH:
            return self.async_update_reload_and_abort(self._get_reauth_entry(), data=data)
        return self.async_create_entry(title=TITLE, data=data)

    async def _try(self, data: dict[str, str]) -> dict[str, str]:
        try:
            await Client(self.hass, data).call("list", limit=1)
        except HomeAssistantError as error:
            return {
                "base": "invalid_auth" if isinstance(error, BadTokenError) else "cannot_connect"
            }
        return {}
