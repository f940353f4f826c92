"""Notifications: to a phone with the Companion app or, with none chosen, to every user."""

from typing import Literal, NamedTuple

from helpers.ha.core import Core, Json
from helpers.ha.supervisor import addon_slug
from helpers.tasks import android

ACTION_EVENT = "mobile_app_notification_action"
APPROVE, DENY = "AGENT_TERMINAL_APPROVE_", "AGENT_TERMINAL_DENY_"  # each is followed by a ticket
# What a phone is sure to show whole. A longer request cannot be approved from its notification.
MAX_BYTES, MAX_LINES = 600, 12
TOO_LONG = "… Too long to show here. Open Agent Terminal to approve it."

Platform = Literal["android", "apple", "unknown"]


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
    platform = _platform(phone)
    data: Json = {"tag": tag, "channel": "Agent Terminal", "visibility": "private"}
    if link:
        data |= {"url": link, "clickAction": link}  # for iOS and for Android
    if notice.ticket:
        can_approve = fits(notice.text) and platform != "unknown"
        titles = {APPROVE: "Approve", DENY: "Deny"} if can_approve else {DENY: "Deny"}
        # A channel of their own, since Android fixes a channel's importance at its first use.
        data |= {"channel": "Agent Terminal approvals", "importance": "high"}
        data |= {"priority": "high", "ttl": 0}
        # Android's push service drops a message with a boolean here. iOS takes a string as false.
        unlocked = True if platform == "apple" else "true"
        data["actions"] = [
            {"action": kind + notice.ticket, "title": title, "authenticationRequired": unlocked}
            for kind, title in titles.items()
        ]
    title, text = notice.title, notice.text if fits(notice.text) else _shown(notice.text) + TOO_LONG
    if text.isidentifier():  # the apps take some words, such as command_dnd, for commands
        text += " "
    if platform == "android":
        title, text = android.escape(title), android.escape(text)
    _call(f"notify.{phone}", {"title": title, "message": text, "data": data})


def clear(phone: str, tag: str) -> None:
    tag = f"agent_terminal_{tag}"
    if phone:
        _call(f"notify.{phone}", {"message": "clear_notification", "data": {"tag": tag}})
    else:
        _call("persistent_notification.dismiss", {"notification_id": tag})


def _shown(text: str) -> str:
    lines = "\n".join(text.split("\n")[:MAX_LINES])
    return lines.encode()[:MAX_BYTES].decode(errors="ignore")


def _platform(phone: str) -> Platform:
    """Return the kind of phone behind a notify action, which Core names after the device."""
    with Core.from_environment() as core:
        makers = {
            device["manufacturer"]
            for device in core.ws("config/device_registry/list")
            if any(domain == "mobile_app" for domain, *_ in device["identifiers"])
            and _action_of(core, device["name"]) == phone
        }
    if makers == {"Apple"}:
        return "apple"
    return "android" if makers and "Apple" not in makers else "unknown"


def _action_of(core: Core, device_name: str) -> str:
    template = {"template": "{{ ('mobile_app_' ~ name) | slugify }}"}
    return str(core.post("/api/template", {**template, "variables": {"name": device_name}}))


def _panel_link() -> str:
    """Return an address that works with the sidebar entry off too."""
    return f"/app/{slug}" if (slug := addon_slug()) else ""


def _call(action: str, data: Json) -> None:
    with Core.from_environment() as core:
        core.call(action, data)
