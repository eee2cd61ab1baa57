"""Reads YAML by the type that each key should have.

YAML 1.1 takes `10:00` for 600, `010` for 8 and `no` for false. Here a value stays text until its
field says what it is, and every error has a line and a key.
"""

import difflib
import math
import re
from collections.abc import Collection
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
_NOTHING = {"", "~", "null", "Null", "NULL"}
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?")
_QUOTES = "\"'\u201c\u201d\u2018\u2019"
_STRAYS = {
    "```": "Remove the ``` lines that were copied with the example",
    "\u00a0": "The file has no-break spaces, as copied from a web page: type them again",
    "\t": "Indent with spaces, never tabs",
}

T = TypeVar("T")


def read_yaml(path: Path, kind: type[T], ignored: Collection[str] = ()) -> T:
    """Read a file as a msgspec struct, passing over the top-level keys in `ignored`."""
    root = _compose(path)
    if isinstance(root, yaml.MappingNode):
        root.value = [pair for pair in root.value if str(pair[0].value) not in ignored]
    plain = _Reader(path).value(root, inspect.type_info(kind), "")
    try:
        return msgspec.convert(plain, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        where = f"{path}: {key.rstrip('`')}" if key else path
        raise InputError(f"{where}: {problem}") from None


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
        cures = (cure for stray, cure in _STRAYS.items() if stray.encode() in content)
        cure = next(cures, "Check the indentation, and quote text that holds { } or :")
        raise InputError(f"{path}, line {line}: {error.problem}. {cure}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not plain text: save it as UTF-8") from None
    return root or yaml.MappingNode("", [])


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.values = 0

    def fail(self, node: yaml.Node, key: str, problem: str) -> InputError:
        line = f", line {node.start_mark.line + 1}" if node.start_mark else ""
        return InputError(": ".join(filter(None, (f"{self.path}{line}", key, problem))))

    def value(self, node: yaml.Node, kind: inspect.Type, key: str) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise self.fail(node, key, f"the file holds more than {MAX_VALUES} values")
        options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
        options = tuple(o.type if isinstance(o, inspect.Metadata) else o for o in options)
        if structs := [option for option in options if isinstance(option, inspect.StructType)]:
            return self.section(node, structs, key)
        match options[0]:
            case inspect.TupleType(item_types=items):
                if not isinstance(node, yaml.SequenceNode) or len(node.value) != len(items):
                    raise self.fail(node, key, f"give {len(items)} values in [square brackets]")
                return [self.value(*pair, key) for pair in zip(node.value, items, strict=True)]
            case inspect.CollectionType(item_type=item):
                if not isinstance(node, yaml.SequenceNode):
                    raise self.fail(node, key, "give a list: each entry on a line starting '- '")
                return [self.value(entry, item, key) for entry in node.value]
            case inspect.DictType(value_type=item):
                entries = self.entries(node, key).items()
                return {name: self.value(entry, item, key) for name, (_, entry) in entries}
            case scalar:
                return self.scalar(node, scalar, key)

    def entries(self, node: yaml.Node, key: str) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            raise self.fail(
                node, key, "give 'key: value' lines, with a plain space after the colon"
            )
        entries = {}
        for name_node, entry in node.value:
            name = self.scalar(name_node, inspect.StrType(), key)
            if name in entries:
                raise self.fail(name_node, key, f"{name} is given twice: keep one")
            entries[name] = name_node, entry
        return entries

    def section(self, node: yaml.Node, structs: list[inspect.StructType], key: str) -> Any:
        entries = self.entries(node, key)
        struct, plain = structs[0], {}
        if tag_field := struct.tag_field:
            by_tag = {str(struct.tag): struct for struct in structs}
            if tag_field not in entries:
                raise self.fail(node, key, f"add {tag_field}: one of {', '.join(by_tag)}")
            choices = inspect.LiteralType(tuple(by_tag))
            plain[tag_field] = self.scalar(entries.pop(tag_field)[1], choices, f"{key}.{tag_field}")
            struct = by_tag[plain[tag_field]]
        fields = {field.encode_name: field for field in struct.fields}
        for name, (name_node, entry) in entries.items():
            if name not in fields:
                raise self.fail(name_node, key, f"unknown key {_hint(name, fields)}")
            blank = (
                isinstance(entry, yaml.ScalarNode) and not entry.style and entry.value in _NOTHING
            )
            if not blank or (fields[name].required and entry.value):
                plain[name] = self.value(entry, fields[name].type, f"{key}.{name}".lstrip("."))
        for name, field in fields.items():
            if field.required and name not in plain:
                raise self.fail(node, key, f"{name} is missing: add '{name}: ...'")
        return plain

    def scalar(self, node: yaml.Node, kind: inspect.Type, key: str) -> Any:
        if not isinstance(node, yaml.ScalarNode):
            raise self.fail(node, key, "give one value, in quotes if it starts with { or [")
        text: str = node.value
        if not node.style and text[:1] and text[0] in _QUOTES and text[-1] in _QUOTES:
            raise self.fail(node, key, 'use straight quotes ("), not curly ones')
        match kind:
            case inspect.BoolType():
                if text.lower() not in _TRUTH:
                    raise self.fail(node, key, f"{text!r} should be true or false")
                return _TRUTH[text.lower()]
            case inspect.TimeType():
                if not (clock := _CLOCK.fullmatch(text)):
                    raise self.fail(node, key, f"{text!r} should be a 24-hour time such as 07:30")
                hour, minute, second = map(int, clock.groups("0"))
                return time(hour, minute, second)
            case inspect.DateType() | inspect.DateTimeType():
                try:
                    moment = datetime.fromisoformat(text)
                except ValueError:
                    raise self.fail(
                        node, key, f"{text!r} should be a date such as 2026-09-20"
                    ) from None
                return moment.date() if isinstance(kind, inspect.DateType) else moment
            case inspect.IntType() | inspect.FloatType():
                return self.number(node, key)
            case inspect.LiteralType(values=values):
                choices = {str(value): value for value in values}
                if text not in choices:
                    raise self.fail(node, key, f"unknown value {_hint(text, choices)}")
                return choices[text]
        return text

    def number(self, node: yaml.Node, key: str) -> float:
        try:
            number = float(node.value)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.fail(node, key, f"{node.value!r} should be a plain number such as 7 or 0.25")
        return int(number) if number.is_integer() else number


def _hint(given: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(given[:70].lower(), known, n=1)
    cure = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
    return f"{given[:70]!r}: {cure}"
