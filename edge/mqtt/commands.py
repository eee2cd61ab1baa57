"""Requests to the rig, and its answers."""

import logging
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from edge.core.errors import InputError

MAX_BYTES = 4096
EXAMPLES = '{"command": "capture"} or {"command": "watered", "plant": "A01"}'

log = logging.getLogger(__name__)

RequestId = Annotated[str | int | None, Meta(description="Any; the answer repeats it")]


class Command(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A request to the rig."""

    command: Literal["capture", "reset", "watered"]
    plant: Annotated[
        str | None, Meta(description="For reset or watered; the latter takes 'all'")
    ] = None
    plants: Annotated[tuple[str, ...], Meta(description="For watered")] = ()
    group: Annotated[str | None, Meta(description="For watered")] = None
    id: RequestId = None

    def __post_init__(self) -> None:
        if self.command == "watered":
            # Never all by default: a template that came out empty must not clear the list.
            if sum(map(bool, (self.plant, self.plants, self.group))) != 1:
                raise ValueError('watered needs one of plant, plants and group; plant may be "all"')
        elif self.plants or self.group:
            raise ValueError("only watered takes plants or a group")
        elif (self.command == "reset") != bool(self.plant):
            raise ValueError("reset needs a plant, and capture takes none")


class Answer(Struct, frozen=True, kw_only=True):
    """What became of a command."""

    id: Annotated[str | int | None, Meta(description="The command's id")]
    ok: bool
    message: str


class _Envelope(Struct):
    """Read first, so that even a bad command is answered under its id."""

    id: RequestId = None


def answer(payload: bytes, on_command: Callable[[Command], str]) -> Answer:
    if len(payload) > MAX_BYTES:
        return Answer(id=None, ok=False, message=f"a command is at most {MAX_BYTES} bytes")
    request_id = None
    try:
        request_id = msgspec.json.decode(payload, type=_Envelope).id
        command = msgspec.json.decode(payload, type=Command)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return Answer(id=request_id, ok=False, message=f"{error}. Send {EXAMPLES}")
    try:
        return Answer(id=request_id, ok=True, message=on_command(command))
    except InputError as error:
        return Answer(id=request_id, ok=False, message=str(error))
    except Exception:
        log.exception("The command %s failed", command.command)
        return Answer(id=request_id, ok=False, message="the command failed; see the rig's log")
