"""Stand-ins for the triggers, conditions and actions that need a device's integration."""

import importlib
from typing import Any

from homeassistant import loader
from homeassistant.components.device_automation import DeviceAutomationType
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry, template, trigger
from homeassistant.util import slugify

from .result import Result

WITHOUT_DEVICES = ("entity", "helper", "system")  # kinds of integration
CORE_TRIGGERS = ("device", "event", "numeric_state", "state", "time", "time_pattern")
COMPUTED = ("moon", "sun", "template")
# These are of the kinds above, but listen to something other than states and events.
UNRECORDED = (
    *("calendar", "conversation", "geo_location"),
    *("persistent_notification", "todo", "webhook"),
)


class StandIn:
    """A platform whose triggers never fire, and whose actions are only recorded."""

    TRIGGER_SCHEMA = CONDITION_SCHEMA = ACTION_SCHEMA = dict

    def __init__(self, name: str) -> None:
        self._name = name

    async def async_attach_trigger(self, hass: HomeAssistant, config: Any, *_: Any) -> Any:
        Result.current.gaps["These triggers leave no history: {}."].add(self._name)
        Result.current.read_unknown(f"the {self._name} trigger")
        return lambda: None

    def async_condition_from_config(self, *_: Any) -> Any:
        def check(*_: Any, **__: Any) -> bool:
            Result.current.gaps["These conditions leave no history: {}."].add(self._name)
            Result.current.read_unknown(f"the {self._name} condition")
            return False

        return check

    async def async_call_action_from_config(
        self, hass: HomeAssistant, config: dict[str, Any], variables: Any, *_: Any
    ) -> None:
        data = {key: value for key, value in config.items() if key not in ("alias", "domain")}
        action = f"{config['domain']}.{data.pop('type', 'device_action')}"
        if action == "mobile_app.notify":  # Core makes this one a plain call
            phone = device_registry.async_get(hass).async_get(data.pop("device_id"))
            action = f"notify.mobile_app_{slugify(phone.name)}"
        Result.current.add_call(
            action, template.render_complex(cv.template_complex(data), variables)
        )


def install(integrations: list[str]) -> None:
    """Have Core use a `StandIn` for each platform that cannot work here."""
    real_trigger_platform = trigger._async_get_trigger_platform

    async def needs_devices(hass: HomeAssistant, domain: str) -> bool:
        try:
            found = await loader.async_get_integration(hass, domain)
        except loader.IntegrationNotFound:
            return domain in integrations  # a custom one; otherwise Core names the mistake
        return found.integration_type not in WITHOUT_DEVICES and domain not in COMPUTED

    async def trigger_platform(hass: HomeAssistant, key: str) -> Any:
        domain = key.partition(".")[0]
        is_unrecorded = domain in UNRECORDED or key.startswith("homeassistant.")
        if key not in CORE_TRIGGERS and (is_unrecorded or await needs_devices(hass, domain)):
            return domain, StandIn(key)
        return await real_trigger_platform(hass, key)

    async def device_platform(hass: HomeAssistant, domain: str, kind: DeviceAutomationType) -> Any:
        if domain == "mobile_app" or await needs_devices(hass, domain):
            return StandIn(f"{domain} device")
        integration = await loader.async_get_integration(hass, domain)
        return await integration.async_get_platform(kind.value.section)

    trigger._async_get_trigger_platform = trigger_platform
    for name in ("action", "condition", "helpers", "trigger"):
        module = importlib.import_module(f"homeassistant.components.device_automation.{name}")
        module.async_get_device_automation_platform = device_platform
