"""Where the seller's own batch handles this vendor."""

from baselines.actions import Strict


class Batch(Strict):
    repository: str | None = None
    files: list[str] = []
    endpoints: list[str] = []
