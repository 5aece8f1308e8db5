"""What one run of the graph depends on."""

from dataclasses import dataclass, field
from datetime import timedelta
from time import monotonic

from agents.consultant import Consultant
from agents.ledger import Ledger
from agents.proposer import Proposer
from agents.route import Route
from tools.job import Job

WALK_LIMIT = timedelta(minutes=5)


@dataclass
class Context:
    job: Job
    route: Route
    ledger: Ledger
    proposer: Proposer | None = None
    consultant: Consultant | None = None
    # How long a write that timed out may take to show.
    read_pause: timedelta = timedelta(seconds=3)
    deadline: float = field(default_factory=lambda: monotonic() + WALK_LIMIT.total_seconds())
