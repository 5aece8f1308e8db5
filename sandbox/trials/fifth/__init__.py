"""The fifth set."""

from sandbox.portals import Portal
from sandbox.trials.fifth.console import ConsolePortal
from sandbox.trials.fifth.office import OfficePortal
from sandbox.trials.fifth.stock import SqlAdminPortal
from sandbox.trials.fifth.typeahead import TypeaheadPortal

FAMILIES: dict[str, type[Portal]] = {
    "sqladmin": SqlAdminPortal,
    "typeahead": TypeaheadPortal,
    "ant_console": ConsolePortal,
    "php_office": OfficePortal,
}
