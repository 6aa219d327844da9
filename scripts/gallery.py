"""Draw page one of each example into docs/gallery."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

ROOT = Path(__file__).parents[1]
BUILT = "1796083200"  # 1 December 2026, so that a picture changes only when its page does

for name in sorted(path.relative_to(ROOT) for path in (ROOT / "configs").rglob("*.yaml")):
    # In a copy, since a portfolio adds to its models' archives.
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "configs", Path(folder, "configs"))
        command = [sys.executable, "-m", "reportgen", "build", name, "--format", "summary", "--out", "built"]
        clock = os.environ | {"SOURCE_DATE_EPOCH": BUILT}
        if subprocess.run(command, cwd=folder, env=clock, stdout=subprocess.DEVNULL).returncode not in (0, 3):
            sys.exit(f"{name} did not build.")
        subprocess.run(
            ["pdftoppm", "-r", "100", "-png", "-singlefile", "built/summary.pdf", "page"],
            cwd=folder,
            check=True,
        )
        picture = ROOT / "docs/gallery" / f"{name.stem}.png"
        Image.open(Path(folder, "page.png")).quantize(64, Image.Quantize.FASTOCTREE).save(
            picture, optimize=True
        )
        print(picture.relative_to(ROOT))
