import base64
import io
import json
import re
import sys
import zipfile

import nbformat
import pytest

from simt import cli
from simt.course import archive, build, workspace
from simt.site import distribution, playground


@pytest.mark.parametrize(("target", "cause"), [("", "holds other files"), ("index.html", "is a file")])
def test_a_site_is_never_built_over_other_files(tmp_path, capsys, target, cause):
    pytest.importorskip("jupyterlite_pyodide_kernel")
    (tmp_path / "index.html").write_text("mine")
    assert cli.main(["site", str(tmp_path / target)]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_what_is_fetched_goes_to_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMT_CACHE", str(tmp_path))
    folder = distribution._fetched("python", [sys.executable, "-c", "open('wheel', 'x')"])
    assert list(tmp_path.rglob("wheel")) == [folder / "wheel"]


def test_each_cell_of_the_playground_runs_alone_and_agrees_with_numpy(tmp_path, capsys):
    for cell in nbformat.reads(playground.text(), 4).cells:
        if cell.cell_type == "code":
            exec(compile(cell.source, cell.id, "exec"), namespace := {})
            assert not namespace["steps"].findings
    assert len(re.findall(r"The kernel (.*)\. NumPy \1\.", capsys.readouterr().out)) == 2


def test_a_download_is_graded_and_does_not_hold_the_last_one(tmp_path, capsys):
    workspace.create(copy := tmp_path / "copy")
    nbformat.write(build.notebook("ch1_threads", solved=True), copy / "notebooks/ch1_threads.ipynb")
    page = nbformat.read(copy / workspace.START_PAGE, 4)
    page.cells[-1].outputs = [nbformat.v4.new_output("display_data", {"text/html": archive.Link(copy)._repr_html_()})]
    nbformat.write(page, copy / workspace.START_PAGE)

    packed = base64.b64decode(re.search(r'base64,(.*?)"', archive.Link(copy)._repr_html_())[1])
    assert b"base64" not in zipfile.ZipFile(io.BytesIO(packed)).read(workspace.START_PAGE.as_posix())
    (hand_in := tmp_path / "Zoë's work (1).ZIP").write_bytes(packed)
    assert cli.main(["check", "map", "reversal", "--json", str(hand_in)]) == 1
    assert [report["status"] for report in json.loads(capsys.readouterr().out)] == ["passed", "not started"]

    hand_in.write_bytes(packed[:1000])
    assert cli.main(["check", str(hand_in)]) == 1
    assert "cannot be unpacked" in capsys.readouterr().err
