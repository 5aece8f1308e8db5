"""Sites, coupon maps and accounts, from a spreadsheet into the baselines and the accounts file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from app.catalog import Catalog, load_accounts
from app.settings import Settings
from app.spreadsheets.cells import as_name, as_text
from app.spreadsheets.faults import BadCell, BadFile, Fault, Problem
from app.spreadsheets.files import open_content, read_bytes, sheets_of
from app.spreadsheets.tables import Columns, Table, find_tables
from baselines.files import MAX_BYTES, parse_baseline, parse_json, read_text, render, write_whole
from baselines.schema import Site
from domain.errors import BadInput, explain

COLUMNS = Columns(
    {
        "vendor": ("장비사", "장비사명", "장비업체"),
        "site": ("현장", "현장명", "주차장", "주차장명"),
        "url": ("주소", "포털 주소", "접속 주소", "address"),
        "zone": ("시간대", "time zone"),
        "parked_plate": ("상주차량", "상주 차량번호"),
        "coupon": ("할인권", "상품"),
        "label": ("표시명", "현장 할인권명", "coupon label"),
        "history": ("내역 표시명", "history label"),
        "account": ("공용 계정", "shared account"),
        "username": ("아이디", "user", "id", "login"),
        "password": ("비밀번호", "암호", "패스워드", "pw"),
    },
    required=("vendor",),
)
_SITE_FIELDS = ("url", "zone", "parked_plate")
_LOGIN_FIELD = re.compile(r"\{(\w+)\}")

Json = dict[str, Any]
Row = dict[str, str]


class _BadRow(Exception):
    def __init__(self, column: str, problem: Problem, value: str = "") -> None:
        self.fault = Fault(problem, value, column)


@dataclass
class SiteLoad:
    """What a file changes. Nothing is on disk until `write`."""

    files: dict[Path, str] = field(default_factory=dict)
    added: Counter[str] = field(default_factory=Counter)
    replaced: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    def write(self) -> None:
        for path, text in self.files.items():
            try:
                write_whole(path.resolve(), text)
            except OSError as error:
                raise BadInput(f"{path}: {error.strerror}; correct that and load the file again") from None


def plan_load(settings: Settings, name: str) -> SiteLoad:
    """Raises `BadInput`, naming every bad row, unless the whole file can be loaded."""
    sheets = sheets_of(open_content(read_bytes(name), name), name, COLUMNS)
    tables = find_tables([sheet for sheet in sheets if not sheet.hidden], COLUMNS, name)
    merger = _Merger(settings)
    rows = [(table, number, row) for table in tables for number, row in _rows(table)]
    # A site's address can stand below its coupons, or on a later sheet.
    for table, number, row in sorted(rows, key=lambda each: "url" not in each[2]):
        try:
            merger.take(row, f"{table.sheet.name} row {number}".strip())
        except _BadRow as bad:
            table.faults.append((number, bad.fault))
    if bad_tables := [table for table in tables if table.faults]:
        errors = (
            BadFile(f"{name} {each.sheet.name}".strip(), sorted(each.faults, key=lambda fault: fault[0]))
            for each in bad_tables
        )
        raise BadInput(" | ".join(map(str, errors)))
    load, used = merger.finish(), {table.sheet.name for table in tables}
    load.ignored += [f'the sheet "{sheet.name}"' for sheet in sheets if sheet.name not in used]
    load.ignored += [f'the column "{header}"' for table in tables for header in table.ignored]
    return load


def _rows(table: Table) -> list[tuple[int, Row]]:
    for header in filter(_LOGIN_FIELD.fullmatch, list(table.ignored)):
        table.ignored.remove(header)
        table.places[header] = [cell.strip() for cell in table.header].index(header)
    rows = []
    for number, cells in table.records():
        row = {}
        for name, cell in cells.items():
            try:
                row[name] = as_text(cell) if name == "password" else as_name(cell)
            except BadCell as bad:
                table.faults.append((number, Fault(bad.problem, bad.value, name)))
        if len(row) == len(cells):
            rows.append((number, row))
    return rows


class _Merger:
    def __init__(self, settings: Settings) -> None:
        self._accounts_path = path = settings.accounts
        self._catalog = Catalog(settings.model_copy(update={"accounts": None}))
        stored = load_accounts(path) if path and path.exists() else {}
        self._accounts = {key: dict(account.fields) for key, account in stored.items()}
        self._documents: dict[str, Json] = {}
        self._given: dict[tuple[str, str], str] = {}
        self._changed: set[str | None] = set()  # Vendors; None is the accounts file.
        self._load = SiteLoad()

    def take(self, row: Row, place: str) -> None:
        self._place, vendor = place, row.get("vendor", "")
        document = self._document(vendor)
        owner, name = document, vendor
        if "site" in row:
            name = f"{vendor}/{row['site']}"
            owner = self._site(document, row, name)
        elif row.keys() & set(_SITE_FIELDS):
            raise _BadRow("site", Problem.MISSING)
        if row.keys() & {"coupon", "label", "history"}:
            if lacking := [column for column in ("coupon", "label") if column not in row]:
                raise _BadRow(lacking[0], Problem.MISSING)
            coupons = owner.setdefault("coupons", {})
            self._load.added["coupon"] += row["coupon"] not in coupons
            label = {"label": row["label"], "history": row["history"]} if "history" in row else row["label"]
            old = coupons.get(row["coupon"])
            kept = isinstance(old, dict) and old["label"] == label
            self._set(vendor, f"{name} coupon", coupons, row["coupon"], old if kept else label)
        if "account" in row:
            self._set(vendor, name, owner, "account", row["account"])
        self._account(row, row.get("account", name), owner.get("account"))

    def finish(self) -> SiteLoad:
        # Accounts first: a site with no account would turn its tickets away.
        if self._accounts_path and None in self._changed:
            self._load.files[self._accounts_path] = render(self._accounts)
        for vendor, document in self._documents.items():
            if vendor in self._changed:
                path, text = self._catalog.path(vendor), render(document)
                if len(text.encode()) > MAX_BYTES:
                    raise BadInput(f"{path}: would grow past {MAX_BYTES // 1_000_000} MB")
                parse_baseline(text, path)
                self._load.files[path] = text
        return self._load

    def _document(self, vendor: str) -> Json:
        if vendor not in self._documents:
            if not vendor:
                raise _BadRow("vendor", Problem.MISSING)
            if vendor not in self._catalog.vendors():
                raise _BadRow("vendor", Problem.INVALID, f'"{vendor}" has no baseline; record one first')
            self._catalog.baseline(vendor)
            path = self._catalog.path(vendor)
            self._documents[vendor] = parse_json(read_text(path), path)
        return self._documents[vendor]

    def _site(self, document: Json, row: Row, name: str) -> Json:
        if row["site"] not in document["sites"]:
            if "url" not in row:
                raise _BadRow("url", Problem.INVALID, f'the site "{row["site"]}" is new; give its address')
            self._load.added["site"] += 1
        site: Json = document["sites"].setdefault(row["site"], {})
        if given := {key: row[key] for key in _SITE_FIELDS if key in row}:
            try:
                Site.model_validate({"url": site.get("url"), **given})
            except ValidationError as error:
                raise _BadRow("", Problem.INVALID, explain(error)) from None
        for key, value in given.items():
            self._set(row["vendor"], name, site, key, value)
        return site

    def _account(self, row: Row, key: str, shared: str | None) -> None:
        fields = {
            name.strip("{}"): row[name] for name in row if name in ("username", "password") or "{" in name
        }
        if not fields:
            return
        if not self._accounts_path:
            raise BadInput("The file holds accounts; set PARKMEND_ACCOUNTS to the JSON file that keeps them.")
        if shared and shared != key:
            raise _BadRow(
                "account", Problem.INVALID, f'it signs in as "{shared}"; name that account or a new one'
            )
        if key not in self._accounts and "username" in fields and "password" not in fields:
            raise _BadRow("password", Problem.MISSING)
        self._load.added["account"] += key not in self._accounts
        for name, value in fields.items():
            self._set(None, f"account {key}", self._accounts.setdefault(key, {}), name, value)

    def _set(self, vendor: str | None, owner: str, values: Json, key: str, value: object) -> None:
        old, earlier = values.get(key), self._given.get((owner, key))
        self._given.setdefault((owner, key), self._place)
        if old == value:
            return
        if earlier:
            raise _BadRow(key, Problem.DIFFERS, earlier)
        if old is not None:
            self._load.replaced.append(f"{owner} {key}: " + (f"{old} -> {value}" if vendor else "replaced"))
        values[key] = value
        self._changed.add(vendor)
