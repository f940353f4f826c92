import pytest

from tests.fakes.consultants import Office
from tests.fakes.issuer import Issuer


@pytest.fixture
def issuer(tmp_path):
    with Issuer(tmp_path) as server:
        yield server
        server.shutdown()


@pytest.fixture
def office(paths, model, issuer):
    (paths.config / "configuration.yaml").write_text("homeassistant:\n  name: Lighthouse\n")
    (paths.config / "secrets.yaml").write_text("wifi: live-secret-value-7\n")
    made = Office(paths, model, issuer)
    yield made
    assert made.leftovers() == []
