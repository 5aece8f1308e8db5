import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    """A developer's own keys and addresses must not send a test beyond loopback."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(
                    ("PARKMEND_", "GOOGLE_", "GEMINI_", "OPENAI_", "DD_", "LANGSMITH_", "LANGCHAIN_")
                )
                and name != "PARKMEND_BROWSER"
            ):
                patch.delenv(name)
        yield
