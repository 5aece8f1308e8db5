"""Plates of every known form, and the ways in which people spell them."""

import unicodedata

from hypothesis import strategies as st

_LETTER = "[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자배하허호]"
ordinary_plates = st.from_regex(rf"[1-9][0-9]{{1,2}}{_LETTER}[0-9]{{4}}", fullmatch=True)
plates = st.one_of(
    ordinary_plates,
    st.from_regex(rf"(서울|경기|제주)[1-9][0-9]?{_LETTER}[0-9]{{4}}", fullmatch=True),
    st.from_regex(r"외교[0-9]{6}|임[0-9]{4}([0-9]{2})?", fullmatch=True),
)


@st.composite
def spellings(draw, plate):
    def respelled(character):
        wide = (
            chr(ord(character) + 0xFEE0) if character.isdigit() else unicodedata.normalize("NFD", character)
        )
        gap = draw(st.sampled_from(["", "", " ", "-", "\u200b", "\u00a0", "\u3000", "–", "\ufeff"]))
        return draw(st.sampled_from([character, wide])) + gap

    return "".join(map(respelled, plate))
