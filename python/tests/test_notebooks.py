"""The notebooks run from top to bottom, and their own assertions hold."""

import os
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient


@pytest.mark.parametrize("name", ["earthworks", "solver"])
def test_a_notebook_runs_and_plots(name):
    if samples := os.environ.get("BUDWOOD_SAMPLES"):
        shutil.copy(Path(samples, "heights/N44W072.hgt"), ".")
    else:
        rows, columns = np.ogrid[:1201, :1201]
        np.maximum(1900 - 30 * np.hypot(rows - 875, columns - 836), 1100).astype(">i2").tofile("N44W072.hgt")
    notebook = nbformat.read(Path(__file__).parents[1] / "notebooks" / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
