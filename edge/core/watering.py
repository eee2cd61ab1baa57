"""A watering that the grower logged by command."""

from datetime import date, datetime
from typing import NamedTuple


class CommandedWatering(NamedTuple):
    plant: str
    at: datetime  # on the rig's wall clock
    answers: date | None  # the last day that had been judged by then
