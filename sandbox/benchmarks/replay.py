"""Of many tickets on one changed site, how many repair, and how many replay that repair.

python -m sandbox.benchmarks.replay [--tickets 200]
"""

import argparse
import json
import sys

from sqlalchemy import create_engine, select

from app.store.tables import events
from sandbox.benchmarks.deployment import Lots
from sandbox.benchmarks.product import Json


def measure(count: int) -> Json:
    with Lots() as lots:
        lots.add_site("acme", "tower", browser=True).switch("redesigned", "notice_modal")
        results = lots.workspace.recover(lots.tickets(count, "acme"), timeout=120 + count)
        database = create_engine(f"sqlite:///{lots.workspace.home}/parkmend.db")
        with database.connect() as connection:
            repaired = set(connection.scalars(select(events.c.ticket_id).filter_by(action="healed")))
        database.dispose()
        return {
            "tickets": count,
            "applied_once": sum(rows == 1 for rows in lots.discounts().values()) - 1,  # Less the test car.
            "repaired": len(repaired),
            "proposals": len({result["proposal"] for result in results}),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description="One repair for an outage, with no model.")
    parser.add_argument("--tickets", type=int, default=200)
    figures = measure(parser.parse_args().tickets)
    print(json.dumps(figures))
    return int((figures["applied_once"], figures["repaired"]) != (figures["tickets"], 1))


if __name__ == "__main__":
    sys.exit(main())
