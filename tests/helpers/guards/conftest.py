import subprocess

import pytest

from helpers.base.paths import Paths

FILES = {
    "configuration.yaml": "automation: !include automations.yaml\nwifi: !secret wifi_password\n",
    "automations.yaml": "- id: porch\n  alias: Porch\n  actions: [{action: light.turn_on}]\n",
    "scripts.yaml": "{}\n",
    "secrets.yaml": "wifi_password: correct-horse-41\n",
    "with space.yaml": "a: 1\n",
    "home-assistant.log": "ERROR (MainThread) [zha] lost\n",
    "packages/a.yaml": "sensor: [{platform: template, value: sensor.hall}]\n",
    "packages/b.yaml": "light: []\n",
    "packages/inline.json": '{"password": "battery-staple-77"}\n',
    "custom_components/one/manifest.json": '{"domain": "one", "version": "1"}\n',
    "custom_components/two/manifest.json": '{"domain": "two", "version": "2"}\n',
    "trap/--pre=sh": "",
    "bare/HEAD": "ref: refs/heads/main\n",
    ".storage/auth": '{"data": {"token": "made-up-token-5123"}}\n',
    ".storage/core.entity_registry": '{"data": {"entities": [{"entity_id": "light.porch"}]}}\n',
    ".storage/lovelace": '{"data": {"config": {"views": []}}}\n',
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home whose last commit added its credentials, and in which one file has changed since."""
    config = tmp_path_factory.mktemp("home") / "config"
    for name, text in FILES.items():
        (config / name).parent.mkdir(parents=True, exist_ok=True)
        (config / name).write_text(text)
    (config / "innocent.yaml.link").symlink_to(".storage/auth")
    commit = "git -c user.name=Owner -c user.email=owner@example.com commit -qm"
    script = f"git init -q; git add [ac]*.yaml; {commit} One; git add .; {commit} Two"
    subprocess.run(
        f"{script}; echo '# More' >>automations.yaml", shell=True, cwd=config, check=True
    )
    return Paths(config, config.with_name("data"))
