"""The agent, its sign-in, its tasks and its usage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.config_entries import ConfigEntry
from homeassistant.const import PERCENTAGE
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddEntitiesCallback
from homeassistant.util.dt import utc_from_timestamp

from .const import ENDED
from .entity import AgentTerminalEntity

Status = dict[str, Any]
AGENT_STATES = [
    *("starting", "setup", "stalled", "idle", "working"),
    *("approval", "question", "running", "exited", "missing"),
]


@dataclass(frozen=True, kw_only=True)
class Description(SensorEntityDescription):
    value: Callable[[Status], str | float | None]
    attributes: Callable[[Status], Status] = lambda status: {"agent": status["agent"]}


def _usage(window: str) -> Description:
    def attributes(status: Status) -> Status:
        report = status["usage"].get(window, {})
        resets = utc_from_timestamp(report["resets"]).isoformat() if report.get("resets") else None
        return {"window_minutes": report.get("minutes"), "resets_at": resets}

    return Description(
        key=f"{window}_usage",
        native_unit_of_measurement=PERCENTAGE,
        state_class=SensorStateClass.MEASUREMENT,
        value=lambda status: status["usage"].get(window, {}).get("percent"),
        attributes=attributes,
    )


SENSORS = [
    Description(
        key="agent_state",
        device_class=SensorDeviceClass.ENUM,
        options=AGENT_STATES,
        value=lambda status: status["agent_state"],
    ),
    Description(
        key="sign_in",
        device_class=SensorDeviceClass.ENUM,
        options=["signed_in", "signed_out", "not_installed"],
        value=lambda status: status["sign_in"],
    ),
    Description(
        key="active_tasks", value=lambda status: status["active_tasks"], attributes=lambda _: {}
    ),
    Description(
        key="last_task",
        device_class=SensorDeviceClass.ENUM,
        options=ENDED,
        value=lambda status: (status["last_task"] or {}).get("status"),
        attributes=lambda status: {"task_id": (status["last_task"] or {}).get("task_id")},
    ),
    _usage("short"),
    _usage("long"),
]


async def async_setup_entry(
    hass: HomeAssistant, entry: ConfigEntry, async_add_entities: AddEntitiesCallback
) -> None:
    async_add_entities(Sensor(entry, description) for description in SENSORS)


class Sensor(AgentTerminalEntity, SensorEntity):
    entity_description: Description

    @property
    def native_value(self) -> str | float | None:
        return self.entity_description.value(self.coordinator.data)

    @property
    def extra_state_attributes(self) -> Status:
        return self.entity_description.attributes(self.coordinator.data)
