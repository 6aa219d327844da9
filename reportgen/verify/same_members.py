"""Compare Word and Excel files by the members of their zip archives."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile


def same_members(found: bytes, expected: bytes) -> bool:
    """Return whether two zip archives unpack to the same files, however each was compressed."""
    try:
        with ZipFile(BytesIO(found)) as theirs, ZipFile(BytesIO(expected)) as ours:
            names = ours.namelist()
            if sorted(theirs.namelist()) != sorted(names):
                return False
            return all(_unpacks_to(theirs, name, ours.read(name)) for name in names)
    except (BadZipFile, ValueError, RuntimeError, EOFError, zlib.error):
        return False


def _unpacks_to(archive: ZipFile, name: str, content: bytes) -> bool:
    if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return False  # Office reads no other method, and Python expands the others without bound
    with archive.open(name) as member:
        return member.read(len(content) + 1) == content
