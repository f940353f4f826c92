"""Which reload actions make a change take effect. One that Core lacks stands for a restart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha1
from typing import Any

from helpers.ha.yaml_sections import as_blocks, as_dict, list_items, sections

BY_FOLDER = {
    "custom_components/": "custom_components.restart",
    "custom_sentences/": "conversation.reload",
    "custom_templates/": "homeassistant.reload_custom_templates",
    "python_scripts/": "python_script.reload",
}


def matters_to_core(path: str) -> bool:
    is_yaml = path.endswith((".yaml", ".yml")) and not path.startswith("/")  # not another add-on's
    return is_yaml or path.startswith(tuple(BY_FOLDER))


def digests(root: Any, blobs: dict[str, str]) -> dict[str, str]:
    """Return a digest of what each reload reads. Layout and file names play no part.

    Automations and scripts are left out, since Core can say which it has loaded.
    """
    from helpers.ha.yaml_text import fingerprint  # spares other turns' hooks YAML's import

    parts = defaultdict(list)
    for domain, value in sections(root):
        for need, part in _parts(domain, value) if domain not in ("automation", "script") else ():
            parts[need].append(fingerprint([domain, part]))
    for item in list_items(root, "template"):
        if use := as_dict(item.get("use_blueprint")):
            parts["template.reload"].append(blobs.get(f"blueprints/template/{use.get('path')}", ""))
    for path, blob in blobs.items():
        if blob and (top := f"{path.partition('/')[0]}/") in BY_FOLDER:
            parts[BY_FOLDER[top]].append(f"{path} {blob}")
    return {need: sha1(ascii(sorted(texts)).encode()).hexdigest() for need, texts in parts.items()}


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
