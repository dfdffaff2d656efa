"""The stored outputs of docs/bounds.ipynb are current. `python -m tests.bounds.test_notebook` regenerates them."""

import ast
from base64 import b64encode
from pathlib import Path

import nbformat

NOTEBOOK = Path(__file__).parents[2] / "docs" / "bounds.ipynb"


def execute_cell(source, namespace):
    """Return the MIME bundle that Jupyter displays for the cell's last expression."""
    *statements, last = ast.parse(source).body
    exec(compile(ast.Module(statements, []), NOTEBOOK, "exec"), namespace)
    value = eval(compile(ast.Expression(last.value), NOTEBOOK, "eval"), namespace)
    mime_bundle = {"text/plain": repr(value)}
    if hasattr(value, "_repr_markdown_"):
        mime_bundle["text/markdown"] = value._repr_markdown_()
    elif hasattr(value, "_repr_latex_"):
        mime_bundle["text/latex"] = value._repr_latex_()
    elif hasattr(value, "_repr_png_"):
        mime_bundle["image/png"] = b64encode(value._repr_png_()).decode()
    return mime_bundle


def execute_notebook(notebook):
    namespace = {}
    return [(cell, execute_cell(cell.source, namespace)) for cell in notebook.cells if cell.cell_type == "code"]


def test_notebook_outputs_are_current():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    for cell, mime_bundle in execute_notebook(notebook):
        (output,) = cell.outputs
        assert output.data.keys() == mime_bundle.keys() > {"text/plain"}
        for mime_type, content in mime_bundle.items():
            assert output.data[mime_type] == content or not mime_type.startswith("text/")


if __name__ == "__main__":
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    for count, (cell, mime_bundle) in enumerate(execute_notebook(notebook), 1):
        cell.execution_count = count
        cell.outputs = [nbformat.v4.new_output("execute_result", mime_bundle, execution_count=count)]
    nbformat.write(notebook, NOTEBOOK)
