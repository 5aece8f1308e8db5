from tests.service.conftest import postgres  # noqa: F401
