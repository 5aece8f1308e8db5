"""Injects faults into the real graph, and scores how it copes."""
