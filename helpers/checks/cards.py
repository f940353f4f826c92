"""The rule for a dashboard's cards."""

from collections.abc import Iterator
from typing import Any

from helpers.base.words import near
from helpers.checks.finding import RuleFinding, as_list, found
from helpers.checks.tables import covers, table
from helpers.ha.yaml_sections import as_dict


def check_cards(dashboard: Any, version: str) -> Iterator[RuleFinding]:
    for view in as_list(as_dict(dashboard).get("views")):
        for holder in (view, *as_list(as_dict(view).get("sections"))):
            for card in as_list(as_dict(holder).get("cards")):
                yield from check_card(card, version)


def check_card(card: Any, version: str) -> Iterator[RuleFinding]:
    """Check a card's type, and those of the cards in it."""
    kind = as_dict(card).get("type")
    if not isinstance(card, dict) or str(kind).startswith("custom:"):
        return
    if kind is None:
        yield found(card, "unknown-card", "a card has no type")
    elif isinstance(kind, str) and kind not in table("dashboards", "cards"):
        meant = near(kind, table("dashboards", "cards"))
        advice = meant or "; a custom card's type starts with custom:"
        yield found(
            kind,
            "unknown-card",
            f"unknown card type {kind}{advice}",
            is_certain=bool(meant) or covers(version),
        )
    inner = as_list(card.get("cards")) + as_list(
        card.get("card") if kind == "conditional" else None
    )
    for one in inner:
        yield from check_card(one, version)
