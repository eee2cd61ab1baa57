"""Reads YAML by the type that each key should have.

PyYAML parses, and msgspec validates and builds the structs. Neither can convert the values:
YAML 1.1 takes `10:00` for 600, `010` for 8 and `no` for false, and msgspec refuses `7:30`, `.5`
and `yes`. So a value stays text until its field says what it is.
"""

import difflib
import math
import re
from collections.abc import Callable, Collection
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from edge.core.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000  # aliases can make a small file stand for a huge one

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULL = {"", "~", "null", "Null", "NULL"}
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?")
_DATE = "a date such as 2026-09-20"
_QUOTES = "\"'\u201c\u201d\u2018\u2019"
_STRAYS = {
    "```": "Remove the ``` lines that were copied with the example",
    "\u00a0": "The file has no-break spaces, as copied from a web page: type them again",
    "\t": "Indent with spaces, never tabs",
}

T = TypeVar("T")


def read_yaml(path: Path, kind: type[T], ignored: Collection[str] = ()) -> T:
    """Read a file as a msgspec struct, passing over the top-level keys in `ignored`."""
    root, reader = _compose(path), _Reader(path)
    if isinstance(root, yaml.MappingNode):
        root.value = [pair for pair in root.value if str(pair[0].value) not in ignored]
    try:
        return msgspec.convert(reader.value(root, inspect.type_info(kind), ""), kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        raise reader.error(key.rstrip("`"), problem) from None


def _compose(path: Path) -> yaml.Node:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 1_000_000} MB for a config")
    try:
        root: yaml.Node | None = yaml.compose(content, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedies = (remedy for stray, remedy in _STRAYS.items() if stray.encode() in content)
        remedy = next(remedies, "Check the indentation, and quote text that holds { } or :")
        raise InputError(f"{path}, line {line}: {error.problem}. {remedy}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not plain text: save it as UTF-8") from None
    return root or yaml.MappingNode("", [])


def _time(text: str) -> time:
    if not (clock := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    return time.fromisoformat(clock[0].zfill(8 if clock[3] else 5))


def _number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


_PARSERS: dict[type[inspect.Type], tuple[Callable[[str], object], str]] = {
    inspect.BoolType: (lambda text: _TRUTH[text.lower()], "true or false"),
    inspect.IntType: (_number, "a plain number such as 7"),
    inspect.FloatType: (_number, "a plain number such as 7 or 0.25"),
    inspect.TimeType: (_time, "a 24-hour time such as 07:30"),
    inspect.DateType: (lambda text: datetime.fromisoformat(text).date(), _DATE),
    inspect.DateTimeType: (datetime.fromisoformat, _DATE),
}


class _Reader:
    """Turns nodes into plain values. A key is a path as msgspec writes it: plants[2].id."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.nodes: dict[str, yaml.Node] = {}

    def error(self, key: str, problem: str, node: yaml.Node | None = None) -> InputError:
        node = node or (self.nodes.get(key) if key else None)
        line = f", line {node.start_mark.line + 1}" if node else ""
        parts = (f"{self.path}{line}", re.sub(r"\[\d+]", "", key), problem)
        return InputError(": ".join(filter(None, parts)))

    def value(self, node: yaml.Node, kind: inspect.Type, key: str) -> Any:
        self.nodes[key] = node
        if len(self.nodes) > MAX_VALUES:
            raise self.error(key, f"the file holds more than {MAX_VALUES} values")
        options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
        if structs := [option for option in options if isinstance(option, inspect.StructType)]:
            return self.section(node, structs, key)
        match options[0]:
            case inspect.TupleType(item_types=items):
                if not isinstance(node, yaml.SequenceNode) or len(node.value) != len(items):
                    raise self.error(key, f"give {len(items)} values in [square brackets]")
            case inspect.CollectionType(item_type=item):
                if not isinstance(node, yaml.SequenceNode):
                    raise self.error(key, "give a list: each entry on a line starting '- '")
                items = (item,) * len(node.value)
            case scalar:
                return self.scalar(node, scalar, key)
        return [self.value(node.value[n], item, f"{key}[{n}]") for n, item in enumerate(items)]

    def section(self, node: yaml.Node, structs: list[inspect.StructType], key: str) -> Any:
        if not isinstance(node, yaml.MappingNode):
            problem = "give 'key: value' lines, with a plain space after the colon"
            raise self.error(key, problem, node)
        entries = {}
        for name_node, entry in node.value:
            if (name := self.scalar(name_node, inspect.StrType(), key)) in entries:
                raise self.error(key, f"{name} is given twice: keep one", name_node)
            entries[name] = name_node, entry
        struct, plain = structs[0], {}
        if tag := struct.tag_field:
            by_tag = {str(struct.tag): struct for struct in structs}
            if tag not in entries:
                raise self.error(key, f"add {tag}: one of {', '.join(by_tag)}")
            choices = inspect.LiteralType(tuple(by_tag))
            plain[tag] = self.scalar(entries.pop(tag)[1], choices, f"{key}.{tag}")
            struct = by_tag[plain[tag]]
        fields = {field.encode_name: field for field in struct.fields}
        for name, (name_node, entry) in entries.items():
            if name not in fields:
                raise self.error(key, f"unknown key {_hint(name, fields)}", name_node)
            blank = isinstance(entry, yaml.ScalarNode) and not entry.style and entry.value in _NULL
            if not blank or (fields[name].required and entry.value):
                plain[name] = self.value(entry, fields[name].type, f"{key}.{name}".lstrip("."))
        for name, field in fields.items():
            if field.required and name not in plain:
                raise self.error(key, f"{name} is missing: add '{name}: ...'")
        return plain

    def scalar(self, node: yaml.Node, kind: inspect.Type, key: str) -> Any:
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(key, "give one value, in quotes if it starts with { or [", node)
        text: str = node.value
        if not node.style and text[:1] and text[0] in _QUOTES and text[-1] in _QUOTES:
            raise self.error(key, 'use straight quotes ("), not curly ones', node)
        if isinstance(kind, inspect.LiteralType):
            choices = {str(value): value for value in kind.values}
            if text not in choices:
                raise self.error(key, f"unknown value {_hint(text, choices)}", node)
            return choices[text]
        parse, expected = _PARSERS.get(type(kind), (str, "text"))
        try:
            return parse(text)
        except (KeyError, ValueError):
            raise self.error(key, f"{text!r} should be {expected}", node) from None


def _hint(given: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(given[:70].lower(), known, n=1)
    remedy = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
    return f"{given[:70]!r}: {remedy}"
