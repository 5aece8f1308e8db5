"""A login at a vendor."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Account:
    key: str  # Its name in the accounts file.
    fields: Mapping[str, str] = field(repr=False)

    @property
    def version(self) -> str:
        """Changes when any field does. Kept in memory only, since it could confirm a guessed password."""
        return hashlib.sha256(json.dumps(dict(self.fields), sort_keys=True).encode()).hexdigest()
