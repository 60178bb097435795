import pytest
from support import SKIRMISH

from kwdsl.service import Service


@pytest.fixture
def service(tmp_path):
    (tmp_path / "games").mkdir()
    return Service(tmp_path / "games", [SKIRMISH], trust="new")
