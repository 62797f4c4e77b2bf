"""`pytest --simt`."""

import re

PYTEST = ("-m", "pytest", "-p", "no:cacheprovider", "-v")
SUITE = """
import threading, unittest
import numpy as np, pytest, simt
from kernels import fill, take_last

def overrun():
    fill[1, 5](np.zeros(4))

def test_clean():
    take_last[1, 1](np.zeros(4))

def test_fault():
    overrun()

def test_swallowed():
    try:
        overrun()
    except Exception:
        pass

def test_skipped_after_fault():
    try:
        overrun()
    except Exception:
        pytest.skip("no GPU")

@pytest.mark.filterwarnings("ignore")
def test_in_thread():
    thread = threading.Thread(target=overrun)
    thread.start()
    thread.join()

def test_expected():
    with pytest.raises(simt.KernelFault):
        overrun()

@pytest.mark.xfail(strict=True)
def test_known():
    overrun()

class TestOld(unittest.TestCase):
    def test_unit_fault(self):
        overrun()

    def test_unit_expected(self):
        self.assertRaises(simt.KernelFault, overrun)
"""


def test_faults_fail_their_tests_unless_expected(python):
    conftest = "from numba import cuda\nassert cuda.__name__ == 'simt.cuda'"
    report = python(*PYTEST, "--simt", test_suite=SUITE, conftest=conftest).stdout
    assert dict(re.findall(r"::test_(\w+) ([A-Z]+)", report)) == {
        **dict.fromkeys(["clean", "expected", "unit_expected"], "PASSED"),
        **dict.fromkeys(["fault", "swallowed", "skipped_after_fault", "in_thread", "unit_fault"], "FAILED"),
        "known": "XFAIL",
    }, report
    failures, advice = report.split("short test summary")[0].split("simt advice")
    assert failures.count("test_suite.py:6\n    fill[1, 5](np.zeros(4))") == 5 and "runtime" not in failures
    assert advice.count("wrapped-index") == 1


def test_a_fault_while_importing_is_reported_cleanly(python):
    result = python(*PYTEST, "--simt", test_early="import numpy, kernels\nkernels.fill[1, 5](numpy.zeros(4))")
    assert result.returncode == 2 and "test_early.py:2" in result.stdout and "runtime" not in result.stdout


def test_the_plugin_is_off_unless_asked_for(python):
    suite = """
    import sys, simt.dropin
    def test_off():
        assert "simt.dropin.pytest_plugin" in sys.modules and not simt.dropin.installed()
        assert not {"numba", "simt.cuda", "simt.python.dispatcher"} & set(sys.modules)
    """
    result = python(*PYTEST, test_off=suite)
    assert result.returncode == 0, result.stdout


def test_a_race_of_a_copy_fails_its_test_even_if_it_is_caught(python):
    suite = """
    from simt import cuda
    def test_copies():
        a = cuda.device_array(4)
        a.copy_to_host()
        a.setitem(0, 2, stream=cuda.stream())
        try:
            a.copy_to_host(stream=cuda.stream())
        except Exception:
            pass
    """
    shown = python(*PYTEST, "--simt", "test_it.py", test_it=suite).stdout
    assert "1 failed" in shown and "neither waits for the other" in shown and "unwritten: nothing wrote" in shown
