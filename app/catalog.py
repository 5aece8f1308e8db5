"""The baselines and accounts on disk, and the job that they make of a ticket."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from app.settings import Settings
from baselines.actions import TICKET_VALUES
from baselines.files import load_baseline, parse_json, read_text
from baselines.schema import Baseline, Site
from domain.account import Account
from domain.errors import BadInput, Stop, explain
from domain.outcome import Reason
from domain.plate import is_plate
from domain.ticket import Ticket
from tools.job import Job, Mode

_ACCOUNTS = TypeAdapter(dict[str, dict[str, str]])


def load_accounts(path: Path) -> dict[str, Account]:
    try:
        entries = _ACCOUNTS.validate_python(parse_json(read_text(path), path))
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error)}") from None
    return {key: Account(key, fields) for key, fields in entries.items()}


class Catalog:
    """A baseline is read when a ticket first needs it, so that thousands of sites cost a start nothing."""

    def __init__(self, settings: Settings) -> None:
        if not settings.baselines.is_dir():
            raise BadInput(
                f"{settings.baselines}: no such folder; set PARKMEND_BASELINES to the baselines' folder"
            )
        self._settings = settings
        self._paths = self._list_files()
        self._baselines: dict[str, Baseline] = {}
        self._accounts = load_accounts(settings.accounts) if settings.accounts else {}
        self._stamps: dict[Path, object] = {}
        self.problems: dict[Path, str] = {}  # Files that `refresh` could not read.

    def refresh(self) -> list[Path]:
        """Reads the files that changed, and names them. A broken one leaves the last good one in use."""
        self._paths = self._list_files()
        files = [*self._paths.values(), *filter(None, [self._settings.accounts])]
        stamps = {path: _stamp(path) for path in files}
        changed = [path for path in files if path not in self._stamps or stamps[path] != self._stamps[path]]
        problems = {
            path: why for path, why in self.problems.items() if path in stamps and path not in changed
        }
        for path in changed:
            try:
                if path == self._settings.accounts:
                    self._accounts = load_accounts(path)
                else:
                    self._baselines[path.stem] = load_baseline(path)
            except BadInput as error:
                problems[path] = str(error)
        self._stamps, self.problems = stamps, problems
        return changed

    def vendors(self) -> list[str]:
        return list(self._paths)

    def loaded(self) -> list[Baseline]:
        return [baseline for vendor, baseline in self._baselines.items() if vendor in self._paths]

    def knows(self, scope: str, name: str) -> bool:
        """Is there a `vendor`, `site` (VENDOR/SITE) or `account` of that name?"""
        if scope != "site":
            return name in (self._accounts if scope == "account" else self._paths)
        vendor, _, site = name.partition("/")
        with suppress(Stop, BadInput):
            return site in self.baseline(vendor).sites
        return False

    def path(self, vendor: str) -> Path:
        return self._paths[vendor]

    def baseline(self, vendor: str) -> Baseline:
        if vendor not in self._paths:
            raise Stop(Reason.UNKNOWN_VENDOR, f'There is no baseline for the vendor "{vendor}".')
        if vendor not in self._baselines:
            if problem := self.problems.get(self._paths[vendor]):
                raise BadInput(problem)
            self._baselines[vendor] = load_baseline(self._paths[vendor])
        return self._baselines[vendor]

    def site(self, vendor: str, site: str) -> Site:
        return _site_in(self.baseline(vendor), site)

    def account(self, baseline: Baseline, site: str) -> Account:
        own = f"{baseline.vendor}/{site}"
        keys = [baseline.sites[site].account or own, baseline.account or baseline.vendor]
        account = next((self._accounts[key] for key in keys if key in self._accounts), None)
        if account is None:
            place = self._settings.accounts or "a JSON file, and set PARKMEND_ACCOUNTS to it"
            raise Stop(Reason.NO_ACCOUNT, f'There is no account for "{keys[0]}"; add it to {place}.')
        used = {name for action in baseline.script(site, "login").actions for name in action.values}
        if baseline.api and baseline.system_type == "api":
            used |= set(baseline.api.account_fields(site))
        if lacking := sorted(name for name in used - TICKET_VALUES if not account.fields.get(name)):
            raise Stop(Reason.NO_ACCOUNT, f'The account "{account.key}" has no "{lacking[0]}"; add it.')
        return account

    def job(self, ticket: Ticket, mode: Mode = Mode.RECOVER) -> Job:
        """Raises `Stop` for a ticket that names something unknown, and `BadInput` for a broken baseline."""
        baseline = self.baseline(ticket.vendor)
        _site_in(baseline, ticket.site)
        coupon = baseline.coupons_of(ticket.site).get(ticket.coupon)
        if coupon is None:
            raise Stop(Reason.UNKNOWN_COUPON, f'The site {ticket.site} has no coupon "{ticket.coupon}".')
        if not is_plate(ticket.plate):
            raise Stop(
                Reason.UNKNOWN_PLATE_FORM, "The ticket's plate is not a whole plate of any known form."
            )
        return Job(ticket, baseline, self.account(baseline, ticket.site), coupon, mode)

    def _list_files(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self._settings.baselines.glob("*.json"))}


def _site_in(baseline: Baseline, site: str) -> Site:
    if site not in baseline.sites:
        raise Stop(Reason.UNKNOWN_SITE, f'The baseline of {baseline.vendor} has no site "{site}".')
    return baseline.sites[site]


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
