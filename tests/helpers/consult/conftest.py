import pytest

from tests.fakes.consultants import ConsultCommand
from tests.fakes.issuer import Issuer


@pytest.fixture
def issuer(tmp_path):
    with Issuer(tmp_path) as server:
        yield server
        server.shutdown()


@pytest.fixture
def consult(paths, model, issuer):
    (paths.config / "configuration.yaml").write_text("homeassistant:\n  name: Lighthouse\n")
    (paths.config / "secrets.yaml").write_text("wifi: live-secret-value-7\n")
    made = ConsultCommand(paths, model, issuer)
    yield made
    assert made.leftovers() == []
