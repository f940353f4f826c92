"""A request for approval, as the card, Chats and the phone show it."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

MAX_CHARACTERS = 100_000
TOO_LONG = "This is too long to show here."
NOT_ASCII = re.compile(r"[^\t\n -~]")
# Python calls these printable, but they draw nothing: fillers, joiners and variation selectors.
BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0d\uffa0\U000e0100-\U000e01ef]"
)


class RequestPart(Struct, frozen=True):
    """One block of a request. Each line of a `diff` begins with +, -, @ or a space."""

    kind: Literal["code", "diff", "text"]
    text: str
    label: str = ""  # such as a diff's path


class ApprovalRequest(Struct, frozen=True):
    """What an agent wants to do, whole."""

    title: str  # in plain words
    parts: list[RequestPart] = []
    warning: str = ""  # such as that it cannot be undone
    problem: str = ""  # why this is not the whole request, which then cannot be approved

    def as_text(self) -> str:
        """Return it as plain lines, as for a notification. A diff has only its changed lines."""
        parts = (line for part in self.parts for line in (part.label, _brief(part)))
        return "\n".join(filter(None, [self.title, self.warning, *parts, self.problem]))

    def with_texts(self, change: Callable[[str], str]) -> "ApprovalRequest":
        """Return it with `change` applied to each text that came from the agent."""
        parts = [RequestPart(one.kind, change(one.text), change(one.label)) for one in self.parts]
        return replace(self, title=change(self.title), parts=parts)


def _brief(part: RequestPart) -> str:
    return (
        re.sub(r"(?m)^[ @].*\n?", "", part.text).rstrip("\n") if part.kind == "diff" else part.text
    )


def fit_to_show(request: ApprovalRequest) -> ApprovalRequest:
    """Return the request with hidden characters spelled out, or a stand-in if it is too long."""
    if len(request.title) + sum(len(part.text) for part in request.parts) > MAX_CHARACTERS:
        request = ApprovalRequest(request.title[:200], problem=TOO_LONG)
    return request.with_texts(reveal)


def reveal(text: str) -> str:
    """Spell out each character that is invisible or changes the direction of text, as ⟨U+202E⟩."""

    def spelled(match: re.Match[str]) -> str:
        is_visible = match[0].isprintable() and not BLANK.match(match[0])
        return match[0] if is_visible else f"⟨U+{ord(match[0]):04X}⟩"

    return NOT_ASCII.sub(spelled, text)
