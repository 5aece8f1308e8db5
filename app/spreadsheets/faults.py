"""What can be wrong with a file, in English for the command line and in Korean too for the console."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from domain.errors import BadInput

# Past this many different faults, the remaining rows are named without theirs.
MAX_EXPLAINED = 100
MAX_VALUE = 120


class Problem(Enum):
    UNREADABLE = "{}", "파일을 읽을 수 없습니다: {}"
    TOO_LARGE = "larger than {}; split it", "파일이 너무 큽니다(최대 {}). 나누어 올려 주세요."
    TOO_MANY_ROWS = "more than {} rows; split it", "{}행을 넘습니다. 파일을 나누어 주세요."
    TOO_WIDE = (
        "a sheet reaches too far down and right; copy the table to a new workbook",
        "시트의 사용 범위가 너무 넓습니다. 표만 새 통합 문서에 복사해 주세요.",
    )
    EMPTY = "is empty", "빈 파일입니다."
    NO_TICKETS = "holds no tickets", "머리글만 있고 주차권이 없습니다."
    NOT_TEXT = (
        "not a workbook, nor text in UTF-8 or CP949; save it as xlsx or CSV UTF-8",
        "읽을 수 없는 형식입니다. 엑셀에서 xlsx 또는 CSV UTF-8로 저장해 주세요.",
    )
    NOT_A_WORKBOOK = (
        "damaged, locked with a password, or not xlsx; save it again as a plain xlsx file",
        "손상되었거나 암호가 걸렸거나 xlsx가 아닌 파일입니다. 암호 없이 xlsx로 다시 저장해 주세요.",
    )
    BAD_QUOTES = (
        "a quotation mark is left open or stands inside a cell; correct it",
        "따옴표가 닫히지 않았거나 잘못된 자리에 있습니다.",
    )
    NO_COLUMN = "no header row names {}; add it", "머리글에 다음 열이 없습니다: {}"
    NO_SHEET = 'no sheet is named "{}"', "‘{}’ 시트가 없습니다."
    SEVERAL_SHEETS = (
        "several sheets hold tickets ({}); keep one, or give `recover` a --sheet",
        "주차권이 있는 시트가 여러 개입니다({}). 올릴 시트만 남겨 주세요.",
    )
    TWO_COLUMNS = (
        "two columns give it ({}); remove one",
        "같은 뜻의 열이 두 개입니다({}). 하나만 남겨 주세요.",
    )
    MISSPELT = (
        'the column "{}" looks like it; give it that name, or one that is plainly different',
        "‘{}’ 열이 이 항목인 것 같습니다. 맞으면 열 이름을 고치고, 아니면 전혀 다른 이름으로 바꿔 주세요.",
    )
    SHIFTED = (
        "has more cells than the header; put quotation marks round a value that holds the separator",
        "머리글보다 칸이 많습니다. 쉼표가 든 값은 따옴표로 묶어 주세요.",
    )
    HIDDEN = (
        "hidden or filtered out, so it is unclear whether it counts; show it or delete it",
        "숨겨졌거나 필터로 가려진 행입니다. 등록할 행이면 다시 표시하고, 아니면 삭제해 주세요.",
    )
    MISSING = "missing; add it", "비어 있습니다."
    UNKNOWN_FIELD = (
        "unknown field; remove it or correct its spelling",
        "알 수 없는 항목입니다. 철자를 확인해 주세요.",
    )
    NOT_A_TICKET = "not an object with a ticket's fields", "주차권 형식이 아닙니다."
    CELL_ERROR = (
        "holds Excel's error {}; correct the formula",
        "엑셀 오류({})가 들어 있습니다. 수식을 고쳐 주세요.",
    )
    LOST_DIGITS = (
        "Excel made it a number and lost digits; format the column as text and enter it again",
        "엑셀이 숫자로 바꾸면서 자릿수가 사라졌습니다. 열 서식을 ‘텍스트’로 바꾼 뒤 다시 입력해 주세요.",
    )
    NOT_A_NAME = (
        "Excel made it a date, a fraction or a flag; format the column as text and enter it again",
        "엑셀이 날짜나 소수 등으로 바꾼 값입니다. 열 서식을 ‘텍스트’로 바꾼 뒤 다시 입력해 주세요.",
    )
    NOT_A_PLATE = (
        "not a number plate; write it whole, such as 123가4567",
        "차량번호가 아닙니다. 123가4567처럼 전체를 적어 주세요.",
    )
    NOT_A_COUNT = '"{}" is not a whole number from 1 to 10000', "‘{}’: 1부터 10000까지의 정수로 적어 주세요."
    NOT_A_TIME = (
        '"{}" is not a date and time; write it like 2027-01-02 09:30',
        "‘{}’: 날짜로 읽을 수 없습니다. 2027-01-02 09:30처럼 적어 주세요.",
    )
    AMBIGUOUS_DATE = (
        '"{}" is ambiguous, as day and month could be either way round; write it like 2027-01-02',
        "‘{}’: 월과 일을 구분할 수 없습니다. 2027-01-02처럼 연도부터 적어 주세요.",
    )
    DIFFERS = (
        "{} gives it with other values; keep one",
        "같은 번호가 다른 내용으로 두 번 나옵니다({}). 하나만 남겨 주세요.",
    )
    INVALID = "{}", "값이 올바르지 않습니다: {}"
    MORE = (
        "also bad; correct the others to see why",
        "이 행에도 문제가 있습니다. 위의 문제를 먼저 고쳐 주세요.",
    )


@dataclass(frozen=True)
class Fault:
    problem: Problem
    value: str = ""
    column: str = ""

    def sentence(self, language: str) -> str:
        english, korean = self.problem.value
        limit = None if self.problem is Problem.UNREADABLE else MAX_VALUE
        shown = "".join(letter if letter.isprintable() else " " for letter in self.value[:limit])
        if language == "ko" and self.problem is Problem.DIFFERS:
            shown = f"{shown.rpartition(' ')[2]}행"
        return str(korean if language == "ko" else english).format(shown)


class BadCell(Exception):
    def __init__(self, problem: Problem, value: object = "") -> None:
        self.problem, self.value = problem, str(value)


class BadFile(BadInput):
    """Names every bad row. Rows with the same fault are named together; row 0 is the file itself."""

    def __init__(self, source: str, faults: Iterable[tuple[int, Fault]], unit: str = "row") -> None:
        rows: dict[Fault, list[int]] = defaultdict(list)
        for number, fault in faults:
            explained = fault in rows or len(rows) < MAX_EXPLAINED
            rows[fault if explained else Fault(Problem.MORE)].append(number)
        self.faults = [(_ranges(numbers), fault) for fault, numbers in rows.items()]
        parts = []
        for numbers, fault in self.faults:
            place = numbers and f"{unit}{'' if numbers.isdigit() else 's'} {numbers}"
            parts.append(": ".join(filter(None, (place, fault.column[:MAX_VALUE], fault.sentence("en")))))
        super().__init__(f"{source}: {' | '.join(parts)}")

    @classmethod
    def whole(cls, source: str, problem: Problem, value: object = "") -> "BadFile":
        return cls(source, [(0, Fault(problem, str(value)))])


def _ranges(numbers: Sequence[int]) -> str:
    """Short runs are spelt out, so that a search for a row's number finds it."""
    parts = []
    for _, pairs in groupby(enumerate(sorted(set(numbers) - {0})), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += run if len(run) <= 20 else [f"{run[0]}-{run[-1]}"]
    return ", ".join(parts)
