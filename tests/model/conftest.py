import pytest_asyncio

from sandbox.drill.rig import open_rig
from sandbox.drill.warm import kept_warm
from tests.midnight import one_day  # noqa: F401


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig():
    async with open_rig() as rig:
        yield rig


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def warm(rig):
    async with kept_warm(rig.workshop.browsers):
        yield rig
