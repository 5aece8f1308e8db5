"""One module for each kind of vendor portal. Each docstring lists its HTTP calls."""
