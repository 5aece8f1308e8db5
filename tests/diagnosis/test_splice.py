import json

from hypothesis import given
from hypothesis import strategies as st

from baselines.splice import splice

WRITTEN = """\ufeff{
\t"vendor" : "\\uc544",   "steps": [
\t\t{ "fill":"#a",  "with":"{plate}" },

\t\t{"click": "#b"}
\t]
}""".replace("\n", "\r\n")
texts = st.text('a",:[{\\\n가 ', max_size=4)
documents = st.recursive(
    st.none() | st.integers(2, 9) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)


@given(documents, documents, st.sampled_from([None, 2, "\t"]))
def test_the_text_holds_the_new_document(old, new, indent):
    assert json.loads(splice(json.dumps(old, indent=indent), new)) == new


def test_only_the_changed_value_is_rewritten():
    document = json.loads(WRITTEN[1:])
    document["steps"][0]["fill"] = "#c"
    assert splice(WRITTEN, document) == WRITTEN.replace("#a", "#c")


def test_a_new_action_is_one_new_line():
    document = json.loads(WRITTEN[1:])
    document["steps"].insert(1, {"click": "#x"})
    assert splice(WRITTEN, document) == WRITTEN.replace("},\r\n", '},\r\n\t\t{"click": "#x"},\r\n')
