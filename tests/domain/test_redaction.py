import base64
import hashlib
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.account import Account
from domain.plate import plates_in
from tests.domain.strategies import plates
from tools.redaction import HIDDEN, Redactor

passwords = st.text("abcXYZ019 !\"#%&'*+/<=>@\\~비밀", min_size=8, max_size=20)
FORMS = {
    "plain": str,
    "path": quote,
    "form": quote_plus,
    "euc-kr form": lambda secret: quote_plus(secret, encoding="euc-kr"),
    "json": lambda secret: json.dumps(secret)[1:-1],
    "repr": lambda secret: repr(secret)[1:-1],
    "html": html.escape,
    "base64": lambda secret: base64.b64encode(secret.encode()).decode().rstrip("="),
    "basic": lambda secret: base64.b64encode(f"store0417:{secret}".encode()).decode().rstrip("="),
    "sha256": lambda secret: hashlib.sha256(secret.encode()).hexdigest(),
    "md5 in capitals": lambda secret: hashlib.md5(secret.encode()).hexdigest().upper(),
    "base64 of sha512": lambda secret: base64.b64encode(hashlib.sha512(secret.encode()).digest()).decode()[
        :-2
    ],
}


def redactor(password="Maple#Gate&42"):
    return Redactor(Account("acme/tower", {"username": "store0417", "password": password}))


@pytest.mark.parametrize("form", FORMS)
@given(password=passwords)
def test_a_password_is_hidden_in_every_disguise(form, password):
    text = f"sent ({FORMS[form](password)})"
    assert redactor(password).holds_password(text)
    assert redactor(password)(text) == f"sent ({HIDDEN})"


@given(st.text("abcdef0123456789+/=", min_size=16, max_size=40))
def test_a_token_is_hidden_once_it_is_known(token):
    redact = redactor()
    redact.add_token(f"Bearer {token}")
    assert redact(f"({token}) ({quote(token, safe='')})") == f"({HIDDEN}) ({HIDDEN})"


@pytest.mark.parametrize(
    "address", ["/main;jsessionid=A1B2", "/a?x=1&PHPSESSID=A1B2", "/a?access_token=A1B2"]
)
def test_a_session_in_an_address_is_hidden_unasked(address):
    assert "A1B2" not in redactor()(address)


@given(plates, st.sampled_from([str, quote, json.dumps, lambda plate: quote(plate, encoding="euc-kr")]))
def test_a_plate_is_masked_however_it_is_escaped(plate, escape):
    masked = redactor()(f"carNo={escape(plate)}")
    assert plates_in(masked) == []
    assert plate[-4:] not in masked


def test_the_account_becomes_its_placeholder_and_other_text_stays():
    assert redactor()("store0417 님, 할인 50%") == "{username} 님, 할인 50%"
