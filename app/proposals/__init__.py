"""Proposals: kept in the database, written to the home folder, and sent to GitHub as drafts."""

from app.proposals.desk import Proposals

__all__ = ["Proposals"]
