"""Which reload actions make a change take effect. One that Core lacks stands for a restart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha1
from typing import Any

from helpers.changes.versions import Change
from helpers.house.sections import as_blocks, as_dict, sections

BY_FOLDER = {
    "blueprints/automation/": "automation.reload",
    "blueprints/script/": "script.reload",
    "blueprints/template/": "template.reload",
    "custom_components/": "custom_components.restart",
    "custom_sentences/": "conversation.reload",
    "custom_templates/": "homeassistant.reload_custom_templates",
    "python_scripts/": "python_script.reload",
}


def matters_to_core(path: str) -> bool:
    is_yaml = path.endswith((".yaml", ".yml")) and not path.startswith("/")  # not another add-on's
    return is_yaml or path.startswith(tuple(BY_FOLDER))


def by_folder(changes: list[Change]) -> set[str]:
    paths = [change.path for change in changes if not change.is_folder]
    return {need for top, need in BY_FOLDER.items() if any(path.startswith(top) for path in paths)}


def digests(root: Any) -> dict[str, str]:
    """Return a digest of what each reload reads. Layout and file names play no part."""
    from helpers.ha.yaml_text import fingerprint  # spares other turns' hooks YAML's import

    parts = defaultdict(list)
    for domain, value in sections(root):
        for need, part in _parts(domain, value):
            parts[need].append(fingerprint([domain, part]))
    return {
        need: sha1("".join(sorted(texts)).encode()).hexdigest() for need, texts in parts.items()
    }


def between(before: dict[str, str], after: dict[str, str]) -> set[str]:
    return {need for need in before.keys() | after.keys() if before.get(need) != after.get(need)}


def integrations(needs: Iterable[str]) -> set[str]:
    return {need.partition(".")[0] for need in needs}


def _parts(domain: str, value: Any) -> Iterator[tuple[str, Any]]:
    if domain == "homeassistant":
        for key, part in as_dict(value).items():
            if key != "packages":
                action = (
                    "restart_for_auth" if str(key).startswith("auth_") else "reload_core_config"
                )
                yield f"homeassistant.{action}", [key, part]
    elif domain == "frontend":
        for key, part in as_dict(value).items():
            yield "frontend.reload_themes" if key == "themes" else "frontend.restart", [key, part]
    elif domain != "scene" and (items := as_blocks(value)) and all("platform" in b for b in items):
        yield from ((f"{item['platform']}.reload", item) for item in items)
    else:
        yield f"{domain}.reload", value
