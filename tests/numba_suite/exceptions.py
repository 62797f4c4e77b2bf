"""The tests in numba's wheel that do not pass on simt, by reason."""

import re
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    text: str
    evidence: str  # A pattern that the failure has to show.
    excluded: bool  # Whether the test is about something other than what kernels do.
    real_fault: bool = False  # Whether simt stops it for a bug in its kernel, so that it must pass with checks ignored.

    def shown_by(self, traceback):
        return re.search(self.evidence, traceback) is not None

    def __str__(self):
        return f"{'excluded' if self.excluded else 'fails'}: {self.text}"


EXCEPTIONS = {
    Reason("reads PTX text", r"compile_ptx is left out|inspect_asm", excluded=True): (
        "*_ptx",
        "sync.*_codegen",
        "minmax.*",
        "casting.*.test_native_cast",
        "intrinsics.*.test_selp",
        "localmem.*.test_local_array",
    ),
    Reason("reads the compiler's internals", r"overloads|_type_annotation|_codelibrary|\.cooperative", excluded=True): (
        *(f"localmem.*.test_{spelling}_dtype" for spelling in ("numba", "numpy", "string")),
        "cooperative_groups.*.test_false_cooperative_doesnt_link_cudadevrt",
        "cooperative_groups.*.test_this_grid_is_cooperative",
    ),
    Reason("extends numba's compiler with a type", r"TestStructModelType", excluded=True): (
        "*.test_struct_model_type_*",
        "localmem.*.test_type_with_struct_data_model",
    ),
    Reason(
        "simt refuses the kernel too, but the test wants numba's own message",
        r"does not match|not found in|CompileError.*into a slice|ArgumentError.*cannot use an array of",
        excluded=True,
    ): (
        "slicing.*.test_array_slice_assignment_from_array_error_handling_codegen",
        "sm.*.test_invalid_array_type",
        "array_args.*.test_10y_issue_9585",
        "intrinsics.*.test_nonliteral_grid*_error",
        "localmem.*.test_invalid_string_dtype",
        "recursion.*.test_growing_return_tuple",
        "recursion.*.test_runaway",
    ),
    Reason("its kernel has a race", r"KernelFault.*\n\nrace", excluded=False, real_fault=True): (
        "warp_ops.*.test_useful_syncwarp",
    ),
    Reason("its kernel uses memory that nothing wrote", r"\n\nuninitialized", excluded=False, real_fault=True): (
        "sm.*.test_issue_2393",
        "freevar.*.test_freevar",
    ),
    Reason("launches more threads than simt's limit", r"LaunchError.*simt's limit", excluded=False): (
        "intrinsics.*.test_issue_9229",
    ),
}
if sys.version_info >= (3, 14):
    # Python's complex division now recovers zeros from NaNs. numba-cuda's does not, and it expects this failure too.
    _NEWER_DIVISION = Reason("wants Python 3.14's complex division", r"comparing \(nan\+nanj\)", excluded=False)
    EXCEPTIONS[_NEWER_DIVISION] = ("complex.*.test_log_base",)
