"""The operations of Settings for notifications, tasks, the agent's instructions and SSH."""

from typing import Literal

from msgspec import Struct

from attach.keys import Key
from helpers.agents.registry import drivers
from helpers.base.errors import UserError
from helpers.base.paths import ATTACH_HELPER, Paths
from helpers.compact.savings import load_savings
from helpers.ha.supervisor import has_supervisor
from helpers.house import agents_file
from helpers.tasks import integration, phone
from helpers.tasks.settings import TaskSettings, TaskSettingsChange, change_settings, load_settings
from terminal.services.pairing import Pairing
from terminal.services.phone_notifier import PhoneNotifier


class TaskSettingsState(Struct):
    settings: TaskSettings
    phones: list[str]
    problem: str  # why notifications cannot be sent
    efforts: dict[str, list[str]]  # by agent
    integration: Literal["missing", "different", "installed"]
    token: str  # the integration's, where no Supervisor passes it on


class InstructionsEdit(Struct, forbid_unknown_fields=True):
    text: str
    revision: str


class SshKeys(Struct):
    helper: str
    keys: list[Key] | None  # None where the helper is off


class PairingCode(Struct, forbid_unknown_fields=True):
    code: str


class KeyId(Struct, forbid_unknown_fields=True):
    id: str


def task_settings(paths: Paths, notifier: PhoneNotifier) -> TaskSettingsState:
    """Return the settings of notifications and tasks, with what there is to choose from."""
    try:
        phones, problem = phone.phones(), notifier.problem
    except UserError as error:
        phones, problem = [], str(error)
    efforts = {name: list(driver.efforts) for name, driver in drivers().items()}
    token = "" if has_supervisor() else integration.token(paths)
    settings = load_settings(paths)
    return TaskSettingsState(settings, phones, problem, efforts, integration.state(paths), token)


def change_tasks(paths: Paths, request: TaskSettingsChange) -> None:
    """Change some of the settings of notifications and tasks."""
    if request.agent and request.agent not in drivers():
        raise UserError(f"There is no agent called {request.agent[:40]!r}.")
    if request.agent and request.effort and request.effort not in drivers()[request.agent].efforts:
        raise UserError(f"{request.agent} has no reasoning effort called {request.effort!r}.")
    change_settings(paths, request)


def test_phone(paths: Paths) -> str:
    """Send a test notification, and return the phone that it went to, if any."""
    chosen = load_settings(paths).phone
    phone.show(chosen, phone.Notice("test", "Agent Terminal", "Notifications arrive here."))
    return chosen


def install(paths: Paths) -> None:
    """Copy our integration into the config folder."""
    integration.install(paths)


def instructions(paths: Paths) -> agents_file.Instructions:
    """Return the user's part of AGENTS.md."""
    return agents_file.read_instructions(paths)


def save_instructions(paths: Paths, request: InstructionsEdit) -> agents_file.Instructions:
    """Replace the user's part of AGENTS.md, unless it has changed since it was read."""
    return agents_file.save_instructions(paths, request.text, request.revision)


def savings(paths: Paths) -> str:
    """Say how much our commands' tables and grouped logs have saved."""
    return str(load_savings(paths))


def ssh_keys(paths: Paths, pairing: Pairing) -> SshKeys:
    """Return the paired SSH keys."""
    return SshKeys(str(paths.config / ATTACH_HELPER), pairing.keys.all if pairing.is_on else None)


async def approve_key(pairing: Pairing, request: PairingCode) -> None:
    """Give a key to the SSH user who was shown this code."""
    await pairing.approve(request.code)


async def revoke_key(pairing: Pairing, request: KeyId) -> None:
    """Remove an SSH key, and close its terminals."""
    await pairing.revoke(request.id)
