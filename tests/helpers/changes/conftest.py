import pytest

from tests.helpers.changes.folder import Folder


@pytest.fixture
def folder(paths):
    """A small configuration with its first checkpoint, and no Core."""
    made = Folder(paths)
    made.write("configuration.yaml", "automation: !include automations.yaml\n")
    made.write("automations.yaml", "[]\n")
    made.checkpoint("start")
    return made
