"""Notifications: to a phone with the Companion app or, with none chosen, to every user."""

from typing import NamedTuple

from helpers.ha.core import Core, Json
from helpers.ha.supervisor import addon_slug

ACTION_EVENT = "mobile_app_notification_action"
APPROVE, DENY = "AGENT_TERMINAL_APPROVE_", "AGENT_TERMINAL_DENY_"  # each is followed by a ticket
# What a phone is sure to show whole. A longer request cannot be approved from its notification.
MAX_BYTES, MAX_LINES = 600, 12
TOO_LONG = "… Too long to show here. Open Agent Terminal to approve it."


class Notice(NamedTuple):
    tag: str  # it replaces the last one with this tag
    title: str
    text: str  # masked
    ticket: str = ""  # makes it a request, with Approve and Deny


def phones() -> list[str]:
    with Core.from_environment() as core:
        actions = core.action_names()
    return sorted(name.removeprefix("notify.") for name in actions if "notify.mobile_app_" in name)


def fits(text: str) -> bool:
    """Return whether a notification can show all of it, with no character hidden."""
    return _shown(text) == text and text.replace("\n", "").replace("\t", "").isprintable()


def show(phone: str, notice: Notice) -> None:
    tag, link = f"agent_terminal_{notice.tag}", _panel_link()
    if not phone:
        message = f"[Open Agent Terminal]({link})" if link else "Open Agent Terminal."
        content = {"notification_id": tag, "title": "Agent Terminal needs you", "message": message}
        _call("persistent_notification.create", content)
        return
    data: Json = {"tag": tag, "channel": "Agent Terminal", "visibility": "private"}
    if link:
        data |= {"url": link, "clickAction": link}  # for iOS and for Android
    if notice.ticket:
        titles = {APPROVE: "Approve", DENY: "Deny"} if fits(notice.text) else {DENY: "Deny"}
        data |= {"priority": "high", "ttl": 0}
        data["actions"] = [
            {"action": kind + notice.ticket, "title": title, "authenticationRequired": True}
            for kind, title in titles.items()
        ]
    text = notice.text if fits(notice.text) else _shown(notice.text) + TOO_LONG
    _call(f"notify.{phone}", {"title": notice.title, "message": _plain(text), "data": data})


def clear(phone: str, tag: str) -> None:
    tag = f"agent_terminal_{tag}"
    if phone:
        _call(f"notify.{phone}", {"message": "clear_notification", "data": {"tag": tag}})
    else:
        _call("persistent_notification.dismiss", {"notification_id": tag})


def _shown(text: str) -> str:
    lines = "\n".join(text.split("\n")[:MAX_LINES])
    return lines.encode()[:MAX_BYTES].decode(errors="ignore")


def _plain(text: str) -> str:
    """Replace `<` with a look-alike. Android reads HTML, so `<b` would hide what follows it."""
    return text.replace("<", "\uff1c")


def _panel_link() -> str:
    """Return an address that works with the sidebar entry off too."""
    return f"/app/{slug}" if (slug := addon_slug()) else ""


def _call(action: str, data: Json) -> None:
    with Core.from_environment() as core:
        core.call(action, data)
