"""Measurements of parkmend against the practice portals."""
