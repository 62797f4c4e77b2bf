"""The parts of CUDA that simt does not have, known by the names that clang or the linker cannot find."""

import re

_NAMES = {
    "textures and surfaces": (
        r"(tex|surf)([123]D|Cubemap)\w*|(texture|surface|channel)_\w+\.h"
        r"|cuda\w*(Texture|Surface|Array|ChannelDesc|ChannelFormat|Resource(Desc|Type)|AddressMode|FilterMode|ReadMode)\w*"
    ),
    "graphics interoperation": r"cuda(Graphics|GL|\w*External)\w*|cuda_\w+_interop\.h",
    "graphs": r"cuda(Graph|\w*NodeParams|Stream\w*Captur|UserObject)\w*",
    "dynamic parallelism": r"cuda(GetParameterBuffer|LaunchDevice|StreamFireAndForget|StreamTailLaunch)\w*",
    "several GPUs": r"cuda\w*(MultiDevice|3DPeer)\w*|nccl\w*(\.h)?|nvshmem\w*\.h|this_multi_grid",
    "memory shared between processes": r"cudaIpc\w*|cudaMemPool(Export|Import)\w*",
    "memory pools other than the default one": r"cudaMem(Pool|Access|AllocationHandle)\w*",
    "the driver API": (
        r"cu(Init|Ctx|Device|Driver|Event|Func|Get|Launch|Library|Link|Mem|Module|Stream|Tensor)\w*"
        r"|CU([a-z]{3}|_)\w*|CUDA_(SUCCESS|ERROR_\w+)"
    ),
    "bulk copies and cuda::ptx": r"cuda/ptx|\w+_tx|cp_async_bulk\w*",
    "floats of fewer than 16 bits": r"cuda_fp[468]\.h",
    "NVRTC": r"nvrtc\w*(\.h)?|nvJitLink\.h",
    "Thrust": r"thrust(/.*)?",
    "CUB": r"cub(/.*)?",
    "CUTLASS": r"(cutlass|cute)/.*",
    **{
        name: rf"(?i:{name})\w*(\.h)?"
        for name in ("cuBLAS", "cuFFT", "cuRAND", "cuSPARSE", "cuSOLVER", "cuDNN", "cuTENSOR", "nvJPEG")
    },
    "NPP": r"npp\w*\.h",
    "NVTX": r"nvtx.*|nvToolsExt\.h",
    "OpenMP": r"omp\.h|omp_\w+",
}
_MISSING = re.compile(
    r"(?:undeclared identifier|unknown type name|no (?:template|member|type) named|incomplete type) '(?:struct )?(\w+)'"
    r"|'([^']+)' file not found|undefined symbol: (\w+)"
)
_TEXTURE_REFERENCE = re.compile(r"no template named '(texture|surface)'")
_LAUNCH_FROM_KERNEL = re.compile(r"kernel launch from __|reference to __global__ function .* in __(global|device)__")


def explained(errors: str) -> str:
    """The compiler's errors, then a line for each part of CUDA that they ask for and simt lacks."""
    found = {"dynamic parallelism": "a launch from a kernel"} if _LAUNCH_FROM_KERNEL.search(errors) else {}
    if reference := _TEXTURE_REFERENCE.search(errors):
        found["textures and surfaces"] = reference[1]
    for match in _MISSING.finditer(errors):
        name = match[match.lastindex or 0]
        if part := next((part for part, names in _NAMES.items() if re.fullmatch(names, name)), None):
            found.setdefault(part, name)
    return "\n".join([errors, *(f"simt leaves out {part}, which {name} needs." for part, name in found.items())])
