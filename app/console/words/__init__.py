"""The console's two languages. Sentences stand side by side where they are used; codes are named in TOML."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

REASONS, TERMS = (
    tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    for name in ("reasons", "terms")
)
_UNITS = ((86_400, " d", "일"), (3600, " h", "시간"), (60, " min", "분"), (1, " s", "초"))


@dataclass(frozen=True)
class Words:
    language: str
    zone: tzinfo

    def __call__(self, english: str, korean: str, *values: object) -> str:
        sentence = korean if self.language == "ko" else english
        return sentence.format(*values) if values else sentence

    def term(self, group: str, code: str) -> str:
        return self(*TERMS[group][code]) if code in TERMS[group] else code.replace("_", " ").capitalize()

    def reason(self, code: str | None, part: str = "title") -> str:
        return self(*REASONS.get(code or "", {}).get(part, ("", "")))

    def moment(self, moment: datetime, *, seconds: bool = False) -> str:
        local = moment.astimezone(self.zone)
        day = self(f"{local:%b} {local.day},", f"{local.month}월 {local.day}일")
        if local.year != datetime.now(self.zone).year:
            day = f"{local:%Y-%m-%d}"
        return f"{day} {local:%H:%M:%S}" if seconds else f"{day} {local:%H:%M}"

    def span(self, seconds: float) -> str:
        if seconds < 1:
            return self("< 1 s", "1초 미만")
        size, english, korean = next((unit for unit in _UNITS if seconds >= 2 * unit[0]), _UNITS[-1])
        return f"{seconds / size:.0f}{self(english, korean)}"

    def until(self, moment: datetime) -> str:
        left = (moment - datetime.now(UTC)).total_seconds()
        if left < 120:
            return self("passed", "지남") if left <= 0 else self("soon", "곧 만료")
        return self("{} left", "{} 남음", self.span(left))
