"""The objects in an R file, as rdata parses them, and their bare values.

rdata's parser copies every vector and stops at a few kinds of object. `_Parser` leaves numbers in the unpacked file
until a column is asked for, and steps over those kinds. The format is in R Internals, "Serialization Formats".
"""

import bz2
import gzip
import lzma
import mmap
import re
import struct
import warnings
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectInfo, RObjectType, parse_file
from rdata.parser._parser import BYTECODE_SPECIAL_SET, parse_r_object_info
from rdata.parser._xdr import ParserXDR

from .archives import unpack

MAX_UNPACKED_BYTES = 5_000_000_000
NA_INTEGER = -(2**31)
OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
BINARY_HEADER = re.compile(rb"(RDX[23]\n)?X\n")
# The kinds that rdata does not parse, by R's numbers for them.
WEAK_REFERENCE, RAW, PERSISTENT, PACKAGE, BASE_NAMESPACE, UNBOUND = 23, 24, 247, 248, 250, 252
HAS_ATTRIBUTES = 1 << 9
_INTEGER = struct.Struct(">i")


def _node(kind: RObjectType, value: Any = None, flags: int = 0) -> RObject:
    return RObject(RObjectInfo(kind, object=False, attributes=False, tag=False, gp=flags, reference=0), value, None)


def _as_character(state: RObject) -> tuple[RObjectInfo, Any]:
    """Spell out an as.character(x) that R saved as the numbers of x. rdata would spell a blank "nan"."""
    codes, numbers = pd.factorize(values(state.value[0]))
    spelled = [*(f"{number:.15g}".encode() for number in numbers), None]
    strings = [_node(RObjectType.CHAR, text) for text in spelled]
    return _node(RObjectType.STR).info, [strings[code] for code in codes]


def _unknown(state: RObject) -> tuple[RObjectInfo, Any]:
    return _node(RObjectType.NIL).info, None


COMPACT_FORMS = defaultdict(
    lambda: _unknown,
    {**DEFAULT_ALTREP_MAP, b"deferred_string": _as_character, b"wrap_list": DEFAULT_ALTREP_MAP[b"wrap_real"]},
)


class _Parser(ParserXDR):
    file: Any

    def __init__(self, content: mmap.mmap) -> None:
        super().__init__(memoryview(b""), expand_altrep=True, altrep_constructor_dict=COMPACT_FORMS)
        self.file = content

    def parse_int(self) -> int:
        return _INTEGER.unpack(self.file.read(4))[0]

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        view = np.frombuffer(self.file, np.dtype(dtype).newbyteorder(">"), length, self.file.tell())
        self.file.seek(view.nbytes, 1)
        return view

    def parse_nullable_int_array(self, *, fill_value: Any = None) -> Any:
        return self._parse_array(np.int32)

    parse_nullable_bool_array = parse_nullable_int_array

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        if info_int is not None and RObjectType(info_int) in BYTECODE_SPECIAL_SET:
            return super().parse_R_object(references, bytecode_rep_list, info_int)
        # Anything else is an ordinary object, even inside byte code.
        flags = self.parse_int()
        kind, node = flags & 0xFF, _node(RObjectType.NIL)
        if kind == RObjectType.STR.value:
            node = RObject(parse_r_object_info(flags), self._strings(), None)
        elif kind == RAW:
            self._parse_array(np.uint8)
        elif kind in (PERSISTENT, PACKAGE):
            self.parse_int()
            self._strings()
            references.append(node)
        elif kind == WEAK_REFERENCE:
            references.append(node)
        elif kind not in (BASE_NAMESPACE, UNBOUND):
            self.file.seek(-4, 1)
            return super().parse_R_object(references)
        if flags & HAS_ATTRIBUTES:
            node.attributes = self.parse_R_object(references)
        return node

    def _strings(self) -> list[RObject]:
        """Read a vector of strings, in which equal strings share one object."""
        strings, seen = [], {}
        for _ in range(self.parse_int()):
            flags, length = self.parse_int(), self.parse_int()
            key = self.file.read(length) if length >= 0 else None, flags >> 12
            if key not in seen:
                seen[key] = _node(RObjectType.CHAR, *key)
            strings.append(seen[key])
        return strings

    def workspace(self) -> dict[str, RObject]:
        """Read a workspace's objects in a loop, since recursion would overflow on a few hundred."""
        objects: dict[str, RObject] = {}
        references: list[RObject] = []
        while self.parse_int() & 0xFF == RObjectType.LIST.value:
            name = _symbol(self.parse_R_object(references))
            objects[name] = self.parse_R_object(references)
        return objects


def load(path: Path) -> dict[str, RObject]:
    """Return an R file's objects by name. The one object of an .rds file is named after the file."""
    with path.open("rb") as file:
        opener = OPENERS.get(file.read(2), open)
    with opener(path, "rb") as source, TemporaryFile() as unpacked:
        unpack(source, unpacked, path.name, MAX_UNPACKED_BYTES)
        content = mmap.mmap(unpacked.fileno(), 0, access=mmap.ACCESS_READ)
    with warnings.catch_warnings(action="ignore"):
        if header := BINARY_HEADER.match(content[:7]):
            content.seek(header.end())
            parser = _Parser(content)
            parser.parse_extra_info(parser.parse_versions())
            return parser.workspace() if header[1] else {path.stem: parser.parse_R_object()}
        root = parse_file(path, altrep_constructor_dict=COMPACT_FORMS).object  # saved with ascii = TRUE
    return pairs(root) or {path.stem: root}


def pairs(node: RObject | None) -> dict[str, RObject]:
    """Return the members of a tagged list, in which R stores attributes, by name."""
    found = {}
    while node is not None and node.info.type == RObjectType.LIST:
        found[_symbol(node.tag) if node.tag else ""], node = node.value
    return found


def _symbol(node: RObject) -> str:
    return _text((node.referenced_object or node).value) or ""


def _text(node: RObject) -> str | None:
    if node.value is None:
        return None
    if node.value.isascii():
        return node.value.decode()
    encodings = ["windows-1252"] if node.info.gp & CharFlags.LATIN1 else ["utf-8", "windows-1252"]
    return UnicodeDammit(node.value, known_definite_encodings=encodings).unicode_markup


def is_vector(node: RObject) -> bool:
    return node.info.type in (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)


def values(node: RObject, part: slice = slice(None)) -> np.ndarray:
    """Return a copy of a vector, or of part of it, with NA as NaN or None."""
    stored = node.value[part]
    if node.info.type == RObjectType.STR:
        texts = {key: _text(string) for key, string in {id(string): string for string in stored}.items()}
        return np.array([texts[id(string)] for string in stored], dtype=object)
    if node.info.type == RObjectType.REAL:
        return np.where(np.isnan(stored), np.nan, stored)  # R's NA is a NaN that makes arithmetic warn
    whole = np.ma.filled(stored.astype(np.int64), NA_INTEGER)
    if (blank := whole == NA_INTEGER).any():
        return np.where(blank, np.nan, whole)
    return whole.astype(bool) if node.info.type == RObjectType.LGL else whole


def attribute(node: RObject, name: str) -> list[Any]:
    """Return an attribute's values, or none if it is absent or no vector."""
    found = pairs(node.attributes).get(name)
    return values(found).tolist() if found and is_vector(found) else []
