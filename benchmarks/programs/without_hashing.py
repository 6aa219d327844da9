"""The command with the hashing of its input files taken out, to show what that costs."""

from unittest.mock import patch

from reportgen.cli import main
from reportgen.report.source import InputFile


def unread(file, _):
    return InputFile(name=file.name, size=0, sha256="0" * 64)


with patch("reportgen.sources.files.hashes._hash", unread):
    main()
