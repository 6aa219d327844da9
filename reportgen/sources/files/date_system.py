"""The day from which a workbook counts its dates, which the library that reads its values does not give."""

import re
import struct
from datetime import datetime
from zipfile import ZipFile

from reportgen.sources.files.paths import DataFile

USUAL_DAY_ZERO = datetime(1899, 12, 30)
_MAC_DAY_ZERO = datetime(1904, 1, 1)
_XLSX_1904 = re.compile(rb"""<(?:\w+:)?workbookPr\s[^>]*date1904\s*=\s*["'](?:1|true)["']""")
_ODS_NULL_DATE = re.compile(rb"""<table:null-date\s[^>]*date-value=["']([0-9]{4}-[0-9]{2}-[0-9]{2})""")
_XLS_GLOBALS = re.compile(rb"\x09\x08[\x08\x10]\x00\x00[\x05\x06]\x05\x00")  # the workbook's BOF record
_XLS_DATE_MODE, _XLS_END = 0x22, 0x0A
_XLSB_PROPERTIES = 153  # BrtWbProp


def day_zero(file: DataFile) -> datetime:
    """Read the date system of an .xlsx, .xlsb, .xls or .ods file."""
    with file.reading():
        content = file.path.read_bytes()
    if not content.startswith(b"PK"):
        return _MAC_DAY_ZERO if _xls_is_1904(content) else USUAL_DAY_ZERO
    with ZipFile(file.path) as archive:
        for member in archive.namelist():
            name = member.lower()
            if name.endswith("workbook.xml") and _XLSX_1904.search(archive.read(member)):
                return _MAC_DAY_ZERO
            if name.endswith("workbook.bin") and _xlsb_is_1904(archive.read(member)):
                return _MAC_DAY_ZERO
            if name == "content.xml" and (found := _ODS_NULL_DATE.search(archive.read(member))):
                return datetime.fromisoformat(found[1].decode())
    return USUAL_DAY_ZERO


def _xls_is_1904(content: bytes) -> bool:
    """Walk the BIFF records, each a type and a size of two bytes, from the start of the workbook's stream."""
    start = _XLS_GLOBALS.search(content)
    at = start.start() if start else len(content)
    while at + 6 <= len(content):
        type_, size, first_word = struct.unpack_from("<HHH", content, at)
        if type_ in (_XLS_DATE_MODE, _XLS_END):
            return bool(type_ == _XLS_DATE_MODE and first_word == 1)
        at += 4 + size
    return False


def _xlsb_is_1904(content: bytes) -> bool:
    """Walk the records, each a type and a size of variable length. The flag is a record's first bit."""
    at = 0
    while at < len(content):
        type_, at = _varint(content, at)
        size, at = _varint(content, at)
        if type_ == _XLSB_PROPERTIES:
            return bool(int.from_bytes(content[at : at + 1]) & 1)
        at += size
    return False


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """Read a number of seven bits a byte, and give the position after it."""
    number = 0
    for place, byte in enumerate(content[at : at + 4]):
        number |= (byte & 0x7F) << (7 * place)
        if byte < 0x80:
            return number, at + place + 1
    return number, len(content)
