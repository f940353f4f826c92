"""How the agent is asked to end a task, and how its last message is read."""

import re
from typing import NamedTuple

from helpers.base.text import cut

INSTRUCTIONS = """\
You are running as a background task of Agent Terminal, started from a chat, an automation or a \
voice assistant. Nobody sees a terminal. Begin your final message with a summary of one or two \
plain sentences that can be read aloud; put any details after a blank line, in Markdown. If you \
cannot go on without the user's answer, end with one line that starts with `QUESTION:`. If a \
request for approval is denied, stop and say what was not done."""
DASHBOARD_HINT = """
After changing a dashboard, run `ha-screenshot DASHBOARD` with a time-out of five minutes, and \
view its pictures."""
QUESTION = re.compile(r"[*_ ]{0,6}QUESTION[*_]{0,2}:[*_]{0,2}(.+)")
MAX_SUMMARY, MAX_QUESTION, MAX_DETAILS = 400, 1_000, 32_000


class FinalMessage(NamedTuple):
    summary: str
    question: str
    details: str  # all of it but the question


def read_answer(text: str) -> FinalMessage:
    before, _, last = text.strip().rpartition("\n")
    asked = QUESTION.fullmatch(last)
    question, details = (asked[1].strip(), before.strip()) if asked else ("", text.strip())
    first = " ".join(re.split(r"\n\s*\n", details, maxsplit=1)[0].split()) or question
    return FinalMessage(
        cut(first, MAX_SUMMARY), cut(question, MAX_QUESTION), cut(details, MAX_DETAILS)
    )
