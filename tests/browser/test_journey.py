import pytest

from tests.browser.journey import HOUSE, Journey, require_sign_in
from tests.browser.tab import PHONE
from tests.browser.test_ingress import sign_in, terminal_in  # noqa: F401
from tests.fakes.ingress import SupervisedCore
from tests.fakes.issuer import Issuer


@pytest.fixture
def home(container):
    with SupervisedCore(container.config, HOUSE) as core:
        core.addon_port = container.port
        yield core


def test_a_new_users_first_steps_on_a_phone(container, home, model, sign_in, tmp_path):  # noqa: F811
    with Issuer(tmp_path) as issuer:
        container.env |= home.supervisor.environment() | issuer.environment()
        require_sign_in(container.home)
        container.start()
        tab = terminal_in(sign_in(device=PHONE))
        Journey(tab, home, model).from_start_to_end(issuer, tmp_path / "ssh")
