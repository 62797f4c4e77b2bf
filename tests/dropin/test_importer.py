"""Each program runs in its own process, since what matters is the order of first imports."""

import pytest


def passes(python, program):
    result = python("program.py", program=program)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "spelling",
    [
        "from numba import cuda",
        "import numba.cuda; cuda = numba.cuda",
        "import numba; cuda = numba.cuda",
        "import numba.cuda.random; import numba.cuda as cuda",
    ],
)
def test_every_spelling_gives_simt(python, spelling):
    passes(
        python,
        f"""
        import sys, simt.cuda, simt.dropin
        simt.dropin.install()
        assert "numba" not in sys.modules
        def inside():
            {spelling}
            return cuda
        assert inside() is simt.cuda
        """,
    )


def test_submodules_and_the_rest_of_numba(python):
    passes(
        python,
        """
        import pytest, simt.cuda, simt.dropin
        from simt.errors import SimtError
        simt.dropin.install()
        from numba.cuda.random import create_xoroshiro128p_states
        from numba.cuda.cudadrv.devicearray import DeviceNDArray
        from numba.cuda.cudadrv.driver import CudaAPIError
        from numba.cuda.libdevice import sinf
        from numba.cuda.core.errors import TypingError
        from numba.cuda.types import float16
        from numba.cuda import cg, compile_ptx, libdevice, float32
        from numba.cuda import *
        import numba.cuda.cg

        assert isinstance(create_xoroshiro128p_states(1, 1), DeviceNDArray)
        assert sinf == libdevice.sinf and numba.cuda.cg.this_grid.name == "cuda.cg.this_grid"
        assert float32 == numba.float32 and jit is simt.cuda.jit and grid is simt.cuda.grid
        with pytest.raises(TypingError, match="cannot return a value"):
            jit("void()")(lambda: 1)
        assert numba.njit(lambda x: x + 1)(1) == 2
        with pytest.raises(ImportError, match="numba.cuda.cudaimpl is left out"):
            import numba.cuda.cudaimpl
        with pytest.raises(SimtError, match="left out"):
            compile_ptx(lambda x: x, "f4(f4)")
        assert numba.vectorize(["f4(f4)"], target="cuda")(lambda x: x + 1)(1).tolist() == [2]
        """,
    )


def test_installing_after_the_real_one_switches_names_until_uninstalled(python):
    passes(
        python,
        """
        import numba, pytest, simt.cuda, simt.dropin, types
        from numba import cuda
        from numba.cuda import jit, threadIdx
        from numba.cuda.random import create_xoroshiro128p_states as create
        real = types.SimpleNamespace(cuda=cuda, jit=jit)

        @cuda.jit
        def early(): pass

        with pytest.warns(UserWarning, match="Define again: early"):
            simt.dropin.install()
        simt.dropin.install()
        assert simt.dropin.installed() and cuda is numba.cuda is simt.cuda
        assert (jit, create) == (simt.cuda.jit, simt.cuda.random.create_xoroshiro128p_states)
        assert threadIdx is simt.cuda.threadIdx

        simt.dropin.uninstall()
        import numba.cuda as again
        assert not simt.dropin.installed() and cuda is again is numba.cuda is real.cuda and jit is real.jit
        """,
    )


def test_serving_lasts_for_its_block(python):
    passes(
        python,
        """
        import simt.cuda, simt.dropin
        with simt.dropin.serving():
            with simt.dropin.serving():
                pass
            from numba import cuda as inside
        from numba import cuda as outside
        assert inside is simt.cuda and outside.__name__ == "numba.cuda"
        """,
    )
