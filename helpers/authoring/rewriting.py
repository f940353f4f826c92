"""Puts new entity ids in place of old ones in a text, and changes nothing else in it."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.diagnosis.unindexed import GOES_ON
from helpers.references.scan import NAME, Route

# An id that stands alone, after `states.`, or in the address of its picture or state.
WHOLE_ID = re.compile(
    rf"(?:(?<![\w./-])(?P<states>states\.)?|(?<=_proxy/)|(?<=_stream/)|(?<=/api/states/))"
    rf"(?P<id>{NAME})(?!\w|-\w|{GOES_ON})(?(states)|(?!\.\w))",
    re.IGNORECASE,
)
# These hold the user's own words, which others know too: to change one would make a new thing.
IDENTIFYING_KEYS = r"unique_id|webhook_id|event_type|event|\w*topic|host|filename"
ACTION_KEYS = r"action|service|perform_action"
KEY_BEFORE = r"""(?:\A|[\s{{,"'])(?:{})["']?:[ \t]*["']?\Z"""
LOOK_BACK = 60  # characters


class Rewriter(NamedTuple):
    renames: Mapping[str, str]
    actions: Collection[str]  # old ids that also name an action, which keeps its name
    item_ids: Collection[str] = ()  # of automations and scenes; a trigger's id does follow

    def text(self, text: str, is_entity: Callable[[int, str], bool]) -> tuple[str, int]:
        """Return a file's text, and how many ids were replaced.

        `is_entity` is asked, with a line's number, about each id that could be an action.
        """
        count, line, counted = 0, 1, 0

        def replacement(match: re.Match[str]) -> str:
            nonlocal count, line, counted
            if (old := match["id"].lower()) not in self.renames:
                return match[0]
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            keys = IDENTIFYING_KEYS + "|id" * (old in self.item_ids)
            keys += f"|{ACTION_KEYS}" * (old in self.actions)
            before = text[max(match.start() - LOOK_BACK, 0) : match.start()]
            if re.search(KEY_BEFORE.format(keys), before):
                return match[0]
            if old in self.actions and not match["states"] and not is_entity(line, old):
                return match[0]
            new = self.renames[old]
            if match["states"] and new.partition(".")[2][0].isdigit():
                raise UserError(f"A template has states.{old}, a form that cannot take {new}.")
            count += 1
            return f"{match['states'] or ''}{new}"

        return WHOLE_ID.sub(replacement, text), count

    def value(self, value: Any, entities: Collection[Route], route: Route = ()) -> Any:
        """Return parsed JSON, rewritten. `entities` are the places that are sure to name one."""
        if isinstance(value, list):
            return [self.value(item, entities, (*route, n)) for n, item in enumerate(value)]
        if isinstance(value, dict):
            return {
                self.renames.get(key, key): self.value(item, entities, (*route, key))
                for key, item in value.items()
            }
        if not isinstance(value, str) or "." not in value:
            return value
        key = f"{route[-1]}: " if route else ""
        return self.text(key + value, lambda *_: route in entities)[0][len(key) :]
