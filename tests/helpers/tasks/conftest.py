import pytest

from tests.tasks import Tasks


@pytest.fixture
def tasks(app):
    """A server whose terminal holds a shell, so that only tasks start an agent."""
    app.set_options(codex_mcp=False, claude_mcp=False)
    return Tasks(app.run())
