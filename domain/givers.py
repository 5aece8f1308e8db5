"""Could the giver that a row names be our account, written in another way?"""

import re

from domain.labels import squeeze
from domain.plate import plain

_OURSELVES = re.compile(
    r"(?<!\w)(본인|나|당점|당사|자사|(우리|내|현재?|이)\s?(매장|점포|가게|업체|계정)|me|my|mine|you|(this|our) (store|shop))"
    r"(?![^\W이가])",
    re.IGNORECASE,
)
_MASKED = re.compile(r"([\w.-]*)(\*+|[●•]{2,}|…|\.{3})([\w.-]*)")
_FEWEST_SHOWN = 2


def may_be_account(text: str, account: str) -> bool:
    """With a prefix, a domain or a particle, masked, cut short, or as "me". `shop7-b` and `shop77` are not `shop7`."""
    text, name = plain(text).casefold(), squeeze(account)
    if re.search(rf"(?<![a-z\d])(?<![a-z\d][-.]){re.escape(name)}(?![-._]?[a-z\d])", text):
        return True
    return bool(_OURSELVES.search(text)) or any(
        len(start + end) >= _FEWEST_SHOWN and name.startswith(start) and name.endswith(end)
        for start, _, end in _MASKED.findall(text)
    )
