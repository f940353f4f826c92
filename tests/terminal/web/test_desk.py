import json

from helpers.base.paths import Paths
from tests.helpers.changes.folder import Folder
from tests.waiting import until


def test_a_turn_that_is_interrupted_is_closed_before_the_user_edits(app):
    folder = Folder(Paths(app.config, app.data))
    app.set_options(permission_mode="full")
    app.run_agent("claude")
    app.cli("send", "RUN touch agents.txt; tail -f /dev/null")
    until((app.config / "agents.txt").exists, explain=app.screen)
    app.tmux("send-keys", "-t", "=agent-terminal:agent", "Escape")
    until(lambda: folder.entries()[0].state == "cut off")
    folder.write("mine.txt", "1")
    assert [entry.names for entry in folder.entries()] == [["mine.txt"], ["agents.txt"]]


def test_the_desk_is_for_those_admitted_and_its_faults_spare_the_terminal(app):
    app.run()
    assert app.request("/api/desk/state", "POST", "{}", token=False)[0] == 401
    for operation, body, words in [
        ("undo", '{"id": "one"}', b"Expected `int"),
        ("undo", "{}", b"missing required field `id`"),
    ]:
        status, _, said = app.request(f"/api/desk/{operation}", "POST", body)
        assert (status, words in said) == (400, True)
    for name in ("desk/nothing", "desk/close-turn"):  # the last is only for the server's own jobs
        assert app.request(f"/api/{name}", "POST", "{}")[0] == 404
    (app.data / "monitor").write_text("a file where the folder belongs")
    assert app.request("/api/house/observe", "POST", "{}")[0] == 400
    assert json.loads(app.request("/api/state")[2])["agent"]["state"] == "running"
