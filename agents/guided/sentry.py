"""Tightens the gate while a button is pressed on a model's word alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from baselines.recorded import CallShape
from tools.call_purpose import is_idle_traffic, seems_read
from tools.calls import Call
from tools.gate import Gate
from tools.job import Job
from tools.redaction import SECRET_FIELD


class Sentry:
    """The gate lets a search, or a chosen coupon, send a call that is not on record. A model may have pointed at
    another button, so here the call has to show what it is. All else is the gate's."""

    def __init__(self, job: Job, gate: Gate) -> None:
        self._job = job
        self._gate = gate
        self._is_expected: Callable[[Call], bool] | None = None
        self._no_form = False
        gate.veto = self._vetoes

    @contextmanager
    def expecting(self, is_expected: Callable[[Call], bool]) -> Iterator[None]:
        """Until the expected call comes, only reads pass."""
        self._is_expected = is_expected
        try:
            yield
        finally:
            self._is_expected = None

    @contextmanager
    def sending_no_form(self) -> Iterator[None]:
        """To the gate, the recorded login is a read."""
        self._no_form = True
        try:
            yield
        finally:
            self._no_form = False

    def _vetoes(self, call: Call, shape: CallShape) -> bool:
        if self._is_expected and self._is_expected(call):
            self._is_expected = None
        if not (self._no_form or self._is_expected):
            return False
        if self._no_form:
            passes = call.method == "GET" and not any(map(SECRET_FIELD.search, call.fields))
        else:
            passes = call.method == "GET" or self._gate.is_recorded_read(shape) or seems_read(shape)
        if passes or is_idle_traffic(shape):
            return False
        self._job.note("request_blocked", f"{shape}: It is not what the model said that the button does.")
        return True
