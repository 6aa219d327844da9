import os
import subprocess
import sys
from pathlib import Path

import pytest

TUMOUR = Path(__file__).parents[2] / "configs/tumour.yaml"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hides libraries from the Linux loader")


def build_without(library, folder, *options):
    """An empty file early on the search path makes the real library unloadable."""
    (folder / library).touch()
    return subprocess.run(
        [sys.executable, "-m", "reportgen", "build", TUMOUR, "--out", folder / "run", *options],
        env=os.environ | {"LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("library", "name"), [("libpango-1.0.so.0", "Pango"), ("libharfbuzz-subset.so.0", "HarfBuzz-Subset")]
)
def test_a_missing_library_is_named_with_its_remedy(library, name, tmp_path):
    done = build_without(library, tmp_path)
    assert done.returncode == 2
    assert f"needs {name}" in done.stderr and "pango" in done.stderr and "--format html" in done.stderr
    assert "Traceback" not in done.stderr and "WeasyPrint" not in done.stdout + done.stderr
    assert not list(tmp_path.glob("run/report.*"))


def test_html_needs_no_pango(tmp_path):
    done = build_without("libpango-1.0.so.0", tmp_path, "--format", "html")
    assert done.returncode == 0, done.stderr
    assert "malignant" in (tmp_path / "run/report.html").read_text()
