from helpers.base.paths import Paths
from helpers.house import site_memory
from tests.waiting import until


def test_the_house_is_mapped_once_core_is_up_and_no_other_folder_is_written(app, supervisor):
    supervisor.core_is_down = True
    app.env |= supervisor.environment()
    app.run()
    until(lambda: supervisor.turned_away)
    supervisor.core_is_down = False
    memory = until(lambda: site_memory.load(Paths(app.config, app.data)))
    assert memory["home"].startswith("Test house")
    assert list(app.config.iterdir()) == []
