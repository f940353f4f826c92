"""What the integration's sensors show. Every user can read them, so no prompt and no answer."""

import asyncio
from pathlib import Path
from typing import Literal

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.tasks import queue
from helpers.tasks.records import ACTIVE
from helpers.tasks.store import open_store
from helpers.tasks.usage import current_usage
from terminal.operations import accounts
from terminal.operations.tasks import TaskStatus
from terminal.protocol import AgentState
from terminal.services.change_signal import ChangeSignal
from terminal.session import saved
from terminal.session.chats import usual_agent
from terminal.session.hub import Hub

SignInState = Literal["signed_in", "signed_out", "not_installed"]


class SensorQuery(Struct, forbid_unknown_fields=True):
    seen: str = ""


class Sensors(Struct):
    seen: str
    agent: str
    agent_state: AgentState
    sign_in: SignInState | None
    signing_in: list[str]
    active_tasks: int
    running_task: str | None
    last_task: TaskStatus | None
    usage: dict[str, dict[str, float | None]]


async def status(paths: Paths, hub: Hub, signal: ChangeSignal, request: SensorQuery) -> Sensors:
    """Return the sensors' values, once they may differ from those of the reply that had `seen`."""
    revision = await signal.wait_past(request.seen)
    return await asyncio.to_thread(_read, paths, revision, hub.state.agent.state)


def _read(paths: Paths, revision: str, agent_state: AgentState) -> Sensors:
    agent, active = usual_agent(paths), queue.supervise(paths).active
    with open_store(paths) as store:
        recent = store.page(None, "updated_desc", len(active) + 1, 0)
    ended = (TaskStatus(task.task_id, task.status) for task in recent if task.status not in ACTIVE)
    live = saved.last_conversation(paths, agent)
    usage = current_usage(paths, agent, Path(live.file) if live else None)
    return Sensors(
        seen=revision,
        agent=agent,
        agent_state=agent_state,
        sign_in=_sign_in_state(paths, agent),
        signing_in=accounts.signing_in(),
        active_tasks=len(active),
        running_task=next((one.task_id for one in active if one.status == "running"), None),
        last_task=next(ended, None),
        usage={window: report._asdict() for window, report in usage.items()},
    )


def _sign_in_state(paths: Paths, agent: str) -> SignInState | None:
    try:
        account = accounts.cached_account(paths, agent)
    except UserError:
        return None
    if account.is_ready:
        return "signed_in"
    return "signed_out" if account.installed else "not_installed"
