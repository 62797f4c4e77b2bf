import shutil

import pytest

from simt.site import builder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A built site, two folders below the root of its host. Building it needs the network once."""
    pytest.importorskip("jupyterlite_pyodide_kernel")
    if not shutil.which("npm"):
        pytest.skip("there is no npm on PATH")
    folder = tmp_path_factory.mktemp("host") / "teacher" / "gpu course"
    builder.build(folder)
    return folder
