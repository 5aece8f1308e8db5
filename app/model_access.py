"""The model's part in an attempt. With no model set, it has none."""

from agents.consultant import Consultant
from app.settings import Settings
from app.store.database import Database
from tools.browser.pool import BrowserPool
from tools.job import Job
from tools.portal import Way


class ModelAccess:
    def __init__(self, settings: Settings, database: Database, browsers: BrowserPool) -> None:
        self._browsers = browsers

    def browser_ways(self, job: Job) -> list[Way]:
        return [self._browsers.open]

    def consultant(self, job: Job) -> Consultant | None:
        return None
