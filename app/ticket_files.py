"""Ticket files."""

import sys
from pathlib import Path

from pydantic import ValidationError

from baselines.files import parse_json, read_text
from domain.errors import BadInput, explain
from domain.ticket import Ticket


def read_ticket_file(name: str) -> list[Ticket]:
    text = sys.stdin.read() if name == "-" else read_text(Path(name))
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and lines[0].rstrip().endswith("}") and lines[0].lstrip().startswith("{"):
        records = [parse_json(line, f"{name}, record {number}") for number, line in enumerate(lines, 1)]
    else:
        document = parse_json(text, name)
        records = document if isinstance(document, list) else [document]
    tickets, faults = [], []
    for number, record in enumerate(records, 1):
        try:
            tickets.append(Ticket.model_validate(record))
        except ValidationError as error:
            faults.append(f"ticket {number}: {explain(error)}")
    if faults:
        raise BadInput(f"{name}: {'; '.join(faults)}")
    return tickets
