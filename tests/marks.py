"""`make test` leaves out the cases that are marked thorough, and `make test-all` runs them too."""

import pytest


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


def always(cases, *kept):
    """The cases, of which only those that are kept run in `make test`."""
    return [case if case in kept else thorough(case) for case in cases]
