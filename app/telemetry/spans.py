"""Datadog spans, made by hand. Automatic patching would export URLs and prompts, and with them plates."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from app.settings import Section, load
from domain.errors import Requeue, Stop
from domain.plate import replace_plates
from tools.job import Tracer, untraced

# ddtrace turns these on by itself, and they talk to Datadog about more than our spans.
_EXTRAS = ("INSTRUMENTATION_TELEMETRY", "REMOTE_CONFIGURATION", "CRASHTRACKING")


class TraceSettings(Section):
    trace_agent_url: str | None = None


def open_tracer() -> Tracer:
    agent = load(TraceSettings).trace_agent_url
    if not agent:
        return untraced
    os.environ["DD_TRACE_AGENT_URL"] = agent
    os.environ.setdefault("DD_SERVICE", "parkmend")
    for extra in _EXTRAS:
        os.environ.setdefault(f"DD_{extra}_ENABLED", "false")
    from ddtrace.trace import tracer

    @contextmanager
    def traced(kind: str, name: str) -> Iterator[dict[str, object]]:
        tags: dict[str, object] = {}
        span = tracer.trace(f"parkmend.{kind}", resource=replace_plates(name))
        try:
            yield tags
        except Stop as stop:
            tags["stop"] = stop.reason.value
            raise
        except Exception as error:
            # The type alone: a message or a stack can quote a page.
            span.error = int(not isinstance(error, Requeue))
            tags["error.type"] = type(error).__name__
            raise
        finally:
            for key, value in tags.items():
                if isinstance(value, int | float) and not isinstance(value, bool):
                    span.set_metric(key, value)
                else:
                    span.set_tag(key, replace_plates(str(value)))
            span.finish()

    return traced
