import pytest
from argon2 import PasswordHasher, profiles

from tests.console.lot import open_lot
from tests.midnight import one_day  # noqa: F401


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("app.store.operators._HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
async def lot():
    async with open_lot() as lot:
        await lot.sign_in()
        yield lot
