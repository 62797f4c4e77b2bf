import importlib
import pkgutil

import simt.cuda


def test_every_name_that_the_stand_in_exports_exists():
    modules = [
        simt.cuda,
        *(importlib.import_module(m.name) for m in pkgutil.walk_packages(simt.cuda.__path__, "simt.cuda.")),
    ]
    missing = [(m.__name__, name) for m in modules for name in vars(m).get("__all__", ()) if not hasattr(m, name)]
    assert not missing
