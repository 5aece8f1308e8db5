"""The HTTP calls of a baseline whose `systemType` is `api`."""

from baselines.actions import Strict


class ApiSteps(Strict):
    pass
