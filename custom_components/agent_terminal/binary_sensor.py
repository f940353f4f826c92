"""Whether a task is running."""

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddEntitiesCallback

from .entity import AgentTerminalEntity

RUNNING = BinarySensorEntityDescription(
    key="task_running", device_class=BinarySensorDeviceClass.RUNNING
)


async def async_setup_entry(
    hass: HomeAssistant, entry: ConfigEntry, async_add_entities: AddEntitiesCallback
) -> None:
    async_add_entities([TaskRunning(entry, RUNNING)])


class TaskRunning(AgentTerminalEntity, BinarySensorEntity):
    @property
    def is_on(self) -> bool:
        return self.coordinator.data["running_task"] is not None

    @property
    def extra_state_attributes(self) -> dict[str, str | None]:
        return {"task_id": self.coordinator.data["running_task"]}
