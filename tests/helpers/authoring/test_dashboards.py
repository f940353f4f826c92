import pytest

from tests.helpers.authoring.conftest import with_body
from tests.helpers.cli.test_ha_commands import answer, run

pytestmark = pytest.mark.xdist_group("authoring")
TILE = {"type": "tile", "entity": "light.bed_light"}
CLOCK = {"type": "clock"}


def saved(home, path):
    return home.core.ws("lovelace/config", url_path=path)


def test_a_dashboard_is_made_changed_card_by_card_and_undone(home):
    stack = {"type": "vertical-stack", "cards": [TILE]}
    board = {"title": "Hall", "views": [{"path": "main", "cards": [stack]}]}
    home.do("ha-cli dashboard my-hall", board | {"icon": "mdi:door"})
    made = home.last
    assert {"path": "my-hall", "title": "Hall", "views": 1, "file": None} in answer(
        "ha-ws dashboards"
    )["items"]
    outline = answer("ha-ws dashboards my-hall")
    place = "my-hall/views/0/cards/0/cards/0"
    assert outline["items"][-1] == {"place": place, "type": "tile", "shows": "light.bed_light"}
    assert answer(f"ha-ws dashboards {place}")["config"] == TILE

    replace = f"ha-cli dashboard {place} --revision {outline['revision']}"
    assert home.approval(replace, TILE | {"name": "Bed"}).split("\n") == [
        f"Change a card at {place}",
        "Cards of the dashboard my-hall, edited",
        "+      name: Bed",
    ]
    with home.turn() as edited:
        revision = answer(with_body(replace, CLOCK))["revision"]
        insert = f"ha-cli dashboard {place} --insert --revision={revision}"
        revision = answer(with_body(insert, TILE))["revision"]
        answer(with_body("ha-cli dashboard my-hall/views/main/badges", {"entity": "zone.home"}))
        stale = f"ha-cli dashboard {place} --delete --revision {revision}"
        assert "changed since" in home.refusal(stale)
    [view] = saved(home, "my-hall")["views"]
    assert (view["cards"][0]["cards"], len(view["badges"])) == ([TILE, CLOCK], 1)
    home.take_back(edited)
    assert saved(home, "my-hall") == board

    home.do(f"ha-cli dashboard my-hall --delete --revision {outline['revision']}")
    assert "No dashboard has the path" in home.refusal("ha-ws dashboards my-hall")
    home.take_back()
    assert saved(home, "my-hall") == board
    home.take_back(made)
    assert "my-hall" not in str(home.core.ws("lovelace/dashboards/list"))


def test_what_is_wrong_or_stale_is_refused_and_a_secret_is_kept(home):
    camera = {"type": "iframe", "url": "http://me:made-up-7@camera/"}
    board = {"title": "B", "views": [{"cards": [camera]}, {"type": "sections"}]}
    revision = home.do("ha-cli dashboard my-b", board)["revision"]
    for command, body, message in [
        ("my-b/views/0/cards", TILE | {"entity": "light.bedlight"}, "did you mean light.bed_light"),
        ("my-b/views/0/cards", {"type": "tiel"}, "did you mean tile"),
        ("my-b/views/0/cards/0", CLOCK, "Give the revision"),
        ("my-b", board, "Give the revision"),
        ("my-b/views/0/cards/0 --revision 00000000", CLOCK, "changed since"),
        ("my-b/views/0/cards/1", CLOCK, "There is no 1"),
        ("my-b/views/1/cards", CLOCK, "my-b/views/1/sections"),
        ("my-b/views/0/cards/0", None, "Give a config"),
        ("in-yaml/views", {"title": "A"}, "edit board.yaml"),
        ("single", board, "hyphen"),
        ("my-c", board | {"icon": "no icon"}, "Nothing was changed"),
    ]:
        assert message in home.refusal(f"ha-cli dashboard {command}", body)
    assert (
        "+  - type: clock"
        in run("""ha-cli dashboard my-b/views/0/cards '{"type": "clock"}' --dry-run""").stdout
    )
    assert saved(home, "my-b") == board
    shown = answer("ha-ws dashboards my-b/views/0/cards/0")["config"]
    assert "made-up" not in str(shown)
    home.do(f"ha-cli dashboard my-b/views/0/cards/0 --revision {revision}", shown | {"title": "C"})
    assert saved(home, "my-b")["views"][0]["cards"] == [camera | {"title": "C"}]
