import pytest

from tests.tasks import Tasks


@pytest.fixture
def tasks(app):
    """A server whose terminal holds a shell, so that only tasks start an agent."""
    app.set_options(codex_mcp=False, claude_mcp=False)
    driver = Tasks(app.run())
    yield driver
    app.process.terminate()  # or it would start another worker
    app.process.wait()
    driver.kill_worker()
