import time
from datetime import UTC, datetime, timedelta

import pytest

from sandbox.portals.lot import SEOUL

# Longer than a busy machine takes to get from parking a car to finding it, and well inside a test's timeout.
MARGIN = timedelta(seconds=100)


@pytest.fixture(autouse=True)
def one_day():
    """Lets a midnight that is near go by. A portal's search and the console's "today" begin anew at Seoul's, and
    the model's budget at UTC's."""
    for zone in (SEOUL, UTC):
        day = (datetime.now(zone) + MARGIN).date()
        while datetime.now(zone).date() < day:
            time.sleep(1)
