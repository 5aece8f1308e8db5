"""Korean number plates: one spelling for each, and whole-plate comparison."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

_REGION = "서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충북|충남|전북|전남|경북|경남|제주"
_GAP = r"[\s\x1f\-‐-―−]{0,3}"
# Counting words such as 분 and 매 are no plate letters, which keeps "30분 1000원" from reading as a plate.
_LETTER = r"(?![월일시분초매장개원년층번건회대명간권])[가-힣]"
_PLATE = re.compile(
    rf"(?:(?:{_REGION}){_GAP}|(?<![0-9]))[0-9]{{1,3}}{_GAP}{_LETTER}{_GAP}[0-9]{{4}}(?![0-9])"
    rf"|(?:외교|영사|준외|준영|국기|협정|대표){_GAP}[0-9]{{3}}{_GAP}[0-9]{{3}}(?![0-9])"
    rf"|(?<![가-힣])임{_GAP}(?:[0-9]{{6}}|[0-9]{{4}})(?![0-9])"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def plain(text: str) -> str:
    """Text as it looks: composed Hangul, ordinary digits, nothing invisible."""
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def normalize(plate: str) -> str:
    return plain(re.sub(r"[\s\x1f\-‐-―−]", "", plain(plate)))


def is_plate(text: str) -> bool:
    return _PLATE.fullmatch(text) is not None


def plates_in(text: str) -> list[str]:
    return [normalize(found) for found in _PLATE.findall(plain(text))]


def is_near(plate: str, other: str) -> bool:
    """Could a camera have read one as the other? It drops the region, or drops or misreads a character."""
    if plate == other or plate[-4:] != other[-4:]:
        return False
    bare, other_bare = (re.sub(f"^(?:{_REGION})", "", each) for each in (plate, other))
    return Levenshtein.distance(bare, other_bare) <= 1


def mask(plate: str) -> str:
    return "*" * max(len(plate) - 2, 3) + plate[-2:]


def replace_plates(text: str, *, by: str | None = None, keep: str | None = None) -> str:
    """Masks every plate but `keep`, or puts `by` in its place."""

    def replacement(found: re.Match[str]) -> str:
        plate = normalize(found[0])
        return found[0] if plate == keep else mask(plate) if by is None else by

    return _PLATE.sub(replacement, plain(text))
