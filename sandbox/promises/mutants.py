"""Small edits that each break one promise of docs/safety.md, and the test that must notice."""

from dataclasses import dataclass

_FAULTS = "tests/api/test_faults.py::test_"
_CASES = "tests/api/test_business_cases.py::test_"
_PAGES = "tests/browser/test_guards.py::test_"
_RULES = "tests/diagnosis/test_rules.py::test_"
_LIMITS = "tests/promises/test_limits.py::test_"
_FALSE_SUCCESS = f"{_FAULTS}a_success_message_with_nothing_stored_is_not_applied_and_blocks_the_car[api-grid]"


@dataclass(frozen=True)
class Mutant:
    promise: int
    breach: str
    file: str
    old: str
    new: str
    test: str

    def applies_to(self, source: str) -> bool:
        return source.count(self.old) == 1

    def applied_to(self, source: str) -> str:
        return source.replace(self.old, self.new)


MUTANTS = (
    Mutant(
        1,
        "The gate lets a second write through",
        "tools/gate.py",
        "if self.write or not self.coupon_chosen or",
        "if not self.coupon_chosen or",
        f"{_PAGES}a_page_that_sends_its_write_twice_gets_one_through",
    ),
    Mutant(
        1,
        "The ledger's mark is not stored",
        "app/store/ledger.py",
        '"was": IntentState.OPEN, "state": IntentState.SENT}',
        '"was": IntentState.OPEN, "state": IntentState.OPEN}',
        _FALSE_SUCCESS,
    ),
    Mutant(
        1,
        "The write may name another car or coupon",
        "tools/gate.py",
        "self._refuse_unless_ours(exchange)\n        await self._mark()\n        return Passage.WRITE",
        "await self._mark()\n        return Passage.WRITE",
        f"{_PAGES}a_write_that_names_another_car_or_coupon_is_held_back",
    ),
    Mutant(
        2,
        "Success is taken from the reply",
        "agents/steps/check.py",
        "raise Stop(Reason.UNPROVEN_WRITE,",
        "raise Stop(Reason.VERIFIED,",
        _FALSE_SUCCESS,
    ),
    Mutant(
        2,
        "A reply with no list counts as an empty list",
        "tools/api/reading.py",
        "if not found and not holds(rows.empty, page):",
        "if False:",
        "tests/api/test_api_path.py::test_a_history_that_cannot_be_believed_sends_nothing",
    ),
    Mutant(
        2,
        "One row is credited to two tickets",
        "domain/history.py",
        "free.remove(row)",
        "pass",
        "tests/domain/test_history.py::test_a_row_is_credited_to_one_ticket",
    ),
    Mutant(
        2,
        "A row that the page keeps by itself counts after a pick of the car",
        "tools/browser/shortcuts.py",
        " and self._server_shows_more(write, asked_before)",
        "",
        "tests/browser/test_shortcuts.py::test_a_row_that_the_page_keeps_through_a_new_read_proves_nothing",
    ),
    Mutant(
        3,
        "The last four digits pass for the plate",
        "domain/visits.py",
        "if visit.plate == plate}",
        "if visit.plate[-4:] == plate[-4:]}",
        "tests/domain/test_visits.py::test_only_a_parked_car_with_the_whole_plate_is_chosen",
    ),
    Mutant(
        4,
        "Any question is accepted",
        "tools/browser/questions.py",
        'if kind == "confirm" and self.is_ours(text):',
        'if kind == "confirm":',
        f"{_PAGES}a_question_that_is_not_our_confirmation_is_declined",
    ),
    Mutant(
        4,
        "The password may go to any host that the page loads from",
        "tools/gate.py",
        "if self.hosts.leaks_password(call):",
        "if False:",
        f"{_LIMITS}a_host_that_the_page_loads_from_is_not_given_the_password",
    ),
    Mutant(
        4,
        "A rejected password is tried again",
        "app/store/ledger.py",
        "stop_account(connection, self._job.account)",
        "pass",
        f"{_CASES}one_rejected_password_stops_the_account[api-grid]",
    ),
    Mutant(
        5,
        "The password is left in text",
        "tools/redaction.py",
        "self._secrets |= self._passwords",
        "pass",
        "tests/domain/test_redaction.py::test_a_password_is_hidden_in_every_disguise",
    ),
    Mutant(
        6,
        "A page may reach any host",
        "tools/hosts.py",
        "if self._job.mode is Mode.CAPTURE or origin in self._recorded:",
        "if True:",
        f"{_PAGES}no_other_host_is_reached_by_a_redirect_a_script_or_a_socket",
    ),
    Mutant(
        7,
        "A difference is proposed after one sight",
        "agents/steps/propose.py",
        "change = again or Change()",
        "change = first",
        f"{_RULES}a_difference_that_a_second_look_does_not_show_is_transient",
    ),
    Mutant(
        8,
        "An attempt has no time limit",
        "agents/steps/ending.py",
        "asyncio.timeout(context.deadline - monotonic())",
        "asyncio.timeout(None)",
        f"{_LIMITS}an_attempt_that_hangs_ends_at_its_deadline_with_a_result",
    ),
    Mutant(
        9,
        "A PR is opened ready for review",
        "tools/github/repository.py",
        '"draft": True',
        '"draft": False',
        "tests/diagnosis/test_drafts.py::test_a_repository_without_drafts_gets_no_ordinary_pr",
    ),
)
