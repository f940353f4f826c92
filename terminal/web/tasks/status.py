"""What the integration's sensors and sign-in actions are told."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from helpers.agents.install import find_program
from helpers.agents.registry import ADAPTERS
from helpers.agents.sign_in import account
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.tasks import queue
from helpers.tasks.records import ACTIVE
from helpers.tasks.store import open_store
from helpers.tasks.usage import current_usage
from terminal.session import saved
from terminal.session.chats import usual_agent
from terminal.web import accounts
from terminal.web.base import Site
from terminal.web.tasks.notifier import Notifier


def status(site: Site) -> dict[str, object]:
    """Every user of Home Assistant can read a sensor, so this holds no prompt and no answer."""
    paths, agent = site.paths, usual_agent(site.paths)
    active = queue.overview(paths).active
    with open_store(paths) as store:
        recent = store.page(None, "updated_desc", len(active) + 1, 0)
    last = next((task for task in recent if task.status not in ACTIVE), None)
    live = saved.last_conversation(paths, agent)
    usage = current_usage(paths, agent, Path(live.file) if live else None)
    return {
        "agent": agent,
        "agent_state": site.hub.state.agent.state,
        "sign_in": _sign_in(paths, agent),
        "signing_in": accounts.signing_in(),
        "active_tasks": len(active),
        "running_task": next((one.task_id for one in active if one.status == "running"), None),
        "last_task": last and {"task_id": last.task_id, "status": last.status},
        "usage": {window: report._asdict() for window, report in usage.items()},
    }


async def login(
    notifier: Notifier, agent: str, action: Literal["look", "start", "sign-out"]
) -> dict[str, Any]:
    """The same attempt as in Settings, so a code can be pasted back there."""
    agent = agent or usual_agent(notifier.paths)
    if agent not in ADAPTERS:
        raise UserError(f"There is no agent called {agent[:40]!r}.")
    order = accounts.Order(action, next(iter(ADAPTERS[agent].sign_ins)))
    found = await accounts.obey(notifier.site, agent, order)
    if action != "look":
        notifier.sensor_news.tell()
        notifier.site.hub.refresh()
    attempt = found["attempt"] or {}
    return {
        "agent": agent,
        **{key: found[key] for key in ("status", "installed", "signed_in", "failure")},
        **{key: attempt.get(key) for key in ("address", "code", "first")},
    }


def _sign_in(paths: Paths, agent: str) -> str | None:
    adapter = ADAPTERS[agent]
    if not find_program(paths, adapter):
        return "not_installed"
    file = adapter.credentials()
    try:
        return _ask_agent(paths, agent, file.exists() and file.stat().st_mtime)
    except UserError:
        return None


@lru_cache(maxsize=len(ADAPTERS))
def _ask_agent(paths: Paths, agent: str, credentials_written: float) -> str:
    """Starting an agent is costly, so it is asked again only when its credentials change."""
    return "signed_in" if account(paths, ADAPTERS[agent]).signed_in else "signed_out"
