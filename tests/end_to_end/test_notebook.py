"""The example notebook, in a real Jupyter kernel."""

import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

import reportgen

pytestmark = pytest.mark.server

NOTEBOOK = Path(__file__).parents[2] / "docs" / "example.ipynb"
PLAIN = "import sys; sys.modules['ipywidgets'] = None"  # even where it is installed


def test_the_notebook_runs_in_a_kernel_without_ipywidgets(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(PLAIN))
    manager = AsyncKernelManager(transport="ipc", ip=str(tmp_path / "k"))
    manager.kernel_spec.argv[0] = sys.executable
    NotebookClient(notebook, manager, timeout=300).execute(cwd=str(tmp_path), cleanup_kc=True)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    frame, page = (output.data["text/html"] for output in outputs if output.output_type == "execute_result")
    assert "balanced_accuracy" in frame and "comes first of 3" in page
    assert reportgen.load(tmp_path / "tumours.pdf").requirements_met
