import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TUMOUR = ROOT / "configs/tumour.yaml"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hides libraries from the Linux loader")


def environment_without(library, folder):
    """An empty file early on the search path makes the real library unloadable."""
    (folder / library).touch()
    return os.environ | {"LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


def build_without(library, folder, *options):
    return subprocess.run(
        [sys.executable, "-m", "reportgen", "build", TUMOUR, "--out", folder / "run", *options],
        env=environment_without(library, folder),
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "name"), [("libpango-1.0.so.0", "Pango"), ("libharfbuzz-subset.so.0", "HarfBuzz-Subset")]
)
def test_a_missing_library_is_named_with_its_remedy(library, name, tmp_path):
    done = build_without(library, tmp_path)
    assert done.returncode == 2
    assert f"needs {name}" in done.stderr and "pango" in done.stderr and "--format html" in done.stderr
    assert "Traceback" not in done.stderr and "WeasyPrint" not in done.stdout + done.stderr
    assert not list(tmp_path.glob("run/report.*"))


@pytest.mark.slow
def test_html_needs_no_pango(tmp_path):
    done = build_without("libpango-1.0.so.0", tmp_path, "--format", "html")
    assert done.returncode == 0, done.stderr
    assert "malignant" in (tmp_path / "run/report.html").read_text()


@pytest.mark.slow
def test_make_installs_a_missing_library_once_and_says_so(tmp_path):
    library = "libharfbuzz-subset.so.0"
    stand_ins = {"apt-get": f'echo apt-get "$@"; rm -f "{tmp_path / library}"', "sudo": '"$@"'}
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = environment_without(library, tmp_path) | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    command = ["sh", ROOT / "scripts/install-pango.sh", sys.executable]
    first, second = (subprocess.check_output(command, env=environment, text=True) for _ in range(2))
    assert "Installing them with apt-get" in first and "libharfbuzz-subset0" in first
    assert second == ""
