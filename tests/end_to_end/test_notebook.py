"""The documented Python example, in a real Jupyter kernel."""

import re
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.server

COMMANDS = Path(__file__).parents[2] / "docs" / "commands.md"
PLAIN = "import sys; sys.modules['ipywidgets'] = None"  # even where it is installed


def test_the_example_runs_in_a_kernel_without_ipywidgets(tmp_path):
    manager = pytest.importorskip("jupyter_client").KernelManager(transport="ipc", ip=str(tmp_path / "k"))
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=tmp_path)
    client, messages = manager.client(), []
    try:
        client.start_channels()
        client.wait_for_ready(timeout=60)
        for cell in (PLAIN, re.search(r"```python\n(.*?)```", COMMANDS.read_text(), re.DOTALL)[1]):
            reply = client.execute_interactive(cell, timeout=120, output_hook=messages.append)["content"]
            assert reply["status"] == "ok", reply["evalue"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    (shown,) = [message["content"]["data"] for message in messages if message["msg_type"] == "execute_result"]
    assert "fraud" in shown["text/html"]
    assert (tmp_path / "fraud-report" / "report.pdf").is_file()
