"""Breaks each safety promise in a copy of the code, and checks that a named test then fails."""
