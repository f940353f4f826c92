"""The real agents, with the owner saving while they think and wait."""

import pytest

from helpers.base.paths import Paths
from tests.fakes.model import asking_prompt
from tests.helpers.changes.folder import Folder
from tests.helpers.guards.test_with_agents import Driver

ORIGINAL = "".join(f"line_{number}: {number}\n" for number in range(12))


@pytest.mark.parametrize("name", ["codex", "claude"])
@pytest.mark.parametrize("place", ["container", "app"])
def test_what_is_saved_while_a_request_waits_is_the_owners(request, place, model, name):
    app = request.getfixturevalue(place)
    folder = Folder(Paths(app.config, app.data))
    agent = Driver(app, model, name)
    command = "sed -i 's/line_0: 0/line_0: agent/' lights.yaml"
    prompts = [asking_prompt(name, command) if place == "app" else f"RUN {command}"]
    prompts.append(agent.replace("lights.yaml", "line_0: 0", "line_0: agent"))

    def save():
        folder.write("lights.yaml", ORIGINAL.replace("11: 11", "11: mine"))
        folder.write("mine.yaml", "a: 1\n")

    for prompt in prompts:
        folder.write("lights.yaml", ORIGINAL)
        (folder.root / "mine.yaml").unlink(missing_ok=True)
        agent.unasked(agent.read("lights.yaml"))
        agent.asked(prompt, meanwhile=save)
        assert "agent" in folder.read("lights.yaml")
        turn = next(entry for entry in folder.entries() if entry.kind == "turn")
        assert turn.names == ["lights.yaml"]
        assert [line for line in folder.files(turn.id)["lights.yaml"].lines if line[0] == "+"] == [
            "+line_0: agent"
        ]
        folder.undo(turn.id)
        assert folder.read("lights.yaml") == ORIGINAL.replace("11: 11", "11: mine")
        assert folder.read("mine.yaml") == "a: 1\n"


def test_a_denied_request_and_a_sleep_own_nothing(container, model):
    folder = Folder(Paths(container.config, container.data))
    agent = Driver(container, model, "claude")
    # Cutting a store asks, but is a read all the same.
    read = "RUN sleep 0.1; cut -c1 secrets.yaml"
    agent.asked(read, meanwhile=lambda: folder.write("b.yaml", "a: ["))
    agent.asked("RUN touch denied", approve=False, meanwhile=lambda: folder.write("a.yaml", "a: ["))
    assert {entry.kind for entry in folder.entries() if entry.names} == {"outside", "pending"}
