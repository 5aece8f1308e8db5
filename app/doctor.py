"""`parkmend doctor`: is everything in place, and if not, how is it mended? It visits no vendor."""

import asyncio
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

from app.catalog import Catalog
from app.model_settings import Endpoint, ModelSettings
from app.onboarding.checking import account_fields, baseline_files, check_file
from app.proposals.settings import GitHubSettings
from app.settings import Section, Settings, load
from app.store.accounts import refuse_if_stopped
from app.store.database import Database
from baselines.schema import Baseline
from domain.account import Account
from domain.errors import BadInput, Stop
from tools.browser.chromium import ARGUMENTS, find_chromium
from tools.github.access import GitHubError

_MAX_LINES = 10
# With no font for them, two syllables are drawn as the same empty box.
_DRAWS_KOREAN = """() => new Set(["가", "할"].map((syllable) => {
  const canvas = document.createElement("canvas");
  canvas.getContext("2d").fillText(syllable, 20, 20);
  return canvas.toDataURL();
})).size === 2"""
_GITHUB_FIXES = {
    0: "Check PARKMEND_GITHUB_API_URL and the network.",
    401: "Set PARKMEND_GITHUB_TOKEN to a token that has not expired.",
}


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "note", "FAIL"]
    detail: str


def examine() -> Iterator[Finding]:
    doctor = _Doctor(load(Settings))
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "settings": _settings,
        "browser": doctor.browser,
        "database": doctor.database,
        "baselines": doctor.baselines,
        "accounts": doctor.accounts,
        "model": _models,
        "github": doctor.github,
    }
    for subject, check in checks.items():
        try:
            findings = list(dict.fromkeys(check()))
        except BadInput as error:
            findings = [Finding(subject, "FAIL", str(error))]
        findings.sort(key=lambda finding: len(findings) > _MAX_LINES and finding.status != "FAIL")
        yield from findings[:_MAX_LINES]
        if more := findings[_MAX_LINES:]:
            yield Finding(subject, more[0].status, f"And {len(more)} more.")


class _Doctor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._baselines: list[Baseline] = []
        self._has_database = False

    def browser(self) -> Iterator[Finding]:
        path = find_chromium(self._settings.browser)
        try:
            with (
                sync_playwright() as playwright,
                playwright.chromium.launch(executable_path=path, args=ARGUMENTS) as browser,
            ):
                version, draws_korean = browser.version, browser.new_page().evaluate(_DRAWS_KOREAN)
        except PlaywrightError:
            raise BadInput(
                f"{path} does not start; run `python -m playwright install-deps chromium`, or set PARKMEND_BROWSER"
            ) from None
        yield Finding("browser", "ok", f"Chromium {version}, at {path}")
        if draws_korean:
            yield Finding("fonts", "ok", "Korean is drawn.")
        else:
            yield Finding("fonts", "note", "Screenshots will show boxes for Korean. Install fonts-noto-cjk.")

    def database(self) -> Iterator[Finding]:
        try:
            database = Database(self._settings)
        except ModuleNotFoundError as error:
            raise BadInput(f'PostgreSQL needs {error.name}; run `pip install "psycopg[binary]"`') from None
        except BadInput as error:
            raise BadInput(f"{error}. Check PARKMEND_DATABASE_URL and PARKMEND_HOME.") from None
        with closing(database):
            self._has_database = True
            yield Finding("database", "ok", database.url.set(query={}).render_as_string())

    def baselines(self) -> Iterator[Finding]:
        verdicts = [check_file(path) for path in baseline_files(self._settings.baselines, [])]
        self._baselines = [verdict.baseline for verdict in verdicts if verdict.baseline]
        if not any(verdict.faults for verdict in verdicts):
            sites = sum(len(baseline.sites) for baseline in self._baselines)
            yield Finding("baselines", "ok", f"Vendors: {len(verdicts)}. Sites: {sites}.")
        for verdict in verdicts:
            yield from (Finding("baselines", "FAIL", f"{verdict.path}: {each}") for each in verdict.faults)
            yield from (Finding("baselines", "note", f"{verdict.path}: {each}") for each in verdict.advice)

    def accounts(self) -> Iterator[Finding]:
        if not (path := self._settings.accounts):
            shape = '{"VENDOR/SITE": {"username": "...", "password": "..."}}'
            raise BadInput(f"Set PARKMEND_ACCOUNTS to a JSON file like {shape}.")
        if not self._baselines:
            yield Finding("accounts", "note", "Not checked, because there is no good baseline.")
            return
        catalog, found, faults = Catalog(self._settings), dict[str, Account](), []
        for baseline in self._baselines:
            for site in baseline.sites:
                try:
                    account = catalog.account(baseline, site)
                except Stop as stop:
                    faults.append(str(stop))
                    continue
                found[account.key] = account
                lacking = [
                    name
                    for name in account_fields(baseline, site)
                    if account.fields.get(name, "") in ("", "...")
                ]
                faults += [f'The account "{account.key}" has no "{name}"; add it.' for name in lacking]
        faults += self._stopped(list(found.values())) if self._has_database else []
        yield from (Finding("accounts", "FAIL", fault) for fault in faults)
        if not faults:
            yield Finding("accounts", "ok", "Every site has one. `parkmend patrol` tries them.")
        if os.name == "posix" and path.stat().st_mode & 0o004:
            yield Finding(
                "accounts", "note", f"Every user of this machine can read it; run `chmod o-r {path}`."
            )

    def github(self) -> Iterator[Finding]:
        settings = load(GitHubSettings)
        if not (access := settings.access()):
            where = f"Proposals stay in {self._settings.home}"
            yield Finding("github", "note", f"{where}. For draft PRs, set PARKMEND_GITHUB_REPO and _TOKEN.")
            return
        from tools.github.repository import Repository

        name, paths = str(settings.github_repo), [settings.path_of(each.vendor) for each in self._baselines]
        try:
            with closing(Repository(access, name)) as repository:
                branch = repository.default_branch()
                absent = [path for path in paths if repository.read(path, branch) is None]
        except GitHubError as error:
            fix = "Check PARKMEND_GITHUB_REPO, and let the token write its contents and pull requests."
            raise BadInput(f"{error} {_GITHUB_FIXES.get(error.status, fix)}") from None
        for path in absent:
            yield Finding(
                "github", "FAIL", f"{name} has no {path} on {branch}; push it, or set PARKMEND_GITHUB_FOLDER."
            )
        if not absent:
            yield Finding("github", "ok", f"{name} holds the baselines on {branch}. Writing was not tried.")

    def _stopped(self, accounts: list[Account]) -> Iterator[str]:
        with closing(Database(self._settings)) as database, database.engine.connect() as connection:
            for account in accounts:
                try:
                    refuse_if_stopped(connection, account)
                except Stop as stop:
                    yield str(stop)


def _settings() -> Iterator[Finding]:
    """Each feature reads its own only when it starts, which for some is during an outage."""
    for module in ("app.http.server", "app.service.worker", "app.patrol"):
        importlib.import_module(module)
    faults = []
    for section in Section.__subclasses__():
        try:
            if section not in (ModelSettings, GitHubSettings):
                load(section)
        except BadInput as error:
            faults.append(Finding("settings", "FAIL", str(error)))
    yield from faults or [Finding("settings", "ok", "All are well formed.")]


def _models() -> Iterator[Finding]:
    settings = load(ModelSettings)
    for endpoint in settings.endpoints():
        yield asyncio.run(_ask(endpoint, settings.model_reply_seconds))
    if not settings.endpoints():
        yield Finding(
            "model", "note", "None, so code alone repairs. For one, set GOOGLE_API_KEY or PARKMEND_MODEL."
        )


async def _ask(endpoint: Endpoint, seconds: float) -> Finding:
    from agents.guards.models import connect

    name = f"{endpoint.provider}:{endpoint.name}"
    try:
        chat = connect(endpoint.provider, endpoint.name, endpoint.key, endpoint.base_url).chat
        await asyncio.wait_for(chat.ainvoke([("system", "Answer in one word."), ("user", "Ready?")]), seconds)
    except Exception as error:  # Each client has its own, and their messages can quote the key.
        codes = [
            getattr(each, field, None)
            for each in (error, error.__cause__)
            for field in ("status_code", "code")
        ]
        cause = next((f"status {code}" for code in codes if isinstance(code, int)), type(error).__name__)
        return Finding(
            "model", "FAIL", f"{name} failed ({cause}). Check its name, its key and PARKMEND_MODEL_BASE_URL."
        )
    return Finding("model", "ok", f"{name} answers.")
