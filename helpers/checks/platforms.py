"""Rules for settings that Core's check passes, and that fail only when they are set up."""

from collections.abc import Iterator
from typing import Any

from helpers.base.words import near
from helpers.checks.finding import RuleFinding, as_list, found, literals
from helpers.checks.tables import covers, release, table, tables
from helpers.ha.yaml_sections import as_dict

LEGACY_TEMPLATES_UNTIL = (2026, 5)


def check_section(domain: str, value: Any, version: str) -> Iterator[RuleFinding]:
    for platform in literals(as_dict(value).get("platform")):
        if platform in table("platforms", "under_their_own_key"):
            if platform != "template" or release(version) > LEGACY_TEMPLATES_UNTIL:
                yield _removed(domain, platform, f"move it under `{platform}:`")
        elif platform in table("platforms", "in_the_ui"):
            yield _removed(domain, platform, "add it under Settings, Devices & services")
    if domain == "mqtt":
        for kind, items in as_dict(value).items():
            if kind in tables()["mqtt_options"]:
                for item in filter(None, map(as_dict, as_list(items))):
                    yield from _mqtt_item(kind, item, version)


def _removed(domain: str, platform: str, advice: str) -> RuleFinding:
    message = f"`platform: {platform}` under `{domain}:` no longer makes an entity; {advice}"
    return found(platform, "removed-platform", message)


def _mqtt_item(kind: str, item: dict[Any, Any], version: str) -> Iterator[RuleFinding]:
    options = table("mqtt_options", kind) | table("mqtt_options", "all")
    unknown = [key for key in item if key not in options]
    for key in unknown:
        meant = near(key, options)
        is_certain = release(version) == release(tables()["version"]) or bool(
            near(key, options, 0.85)
        )
        yield found(
            key,
            "unknown-field",
            f"an MQTT {kind} has no option {key}{meant}",
            is_certain=is_certain,
        )
    for key in sorted(table("mqtt_required", kind) - item.keys()) if not unknown else ():
        yield found(
            item, "missing-field", f"an MQTT {kind} needs {key}", is_certain=covers(version)
        )
