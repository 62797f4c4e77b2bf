"""`%%cuda`: a notebook cell of CUDA C++."""

import re
import shlex
import sys
from contextlib import nullcontext, suppress
from typing import Any

from IPython.core.magic import Magics, cell_magic, magics_class
from pygments.lexers.c_like import CudaLexer
from pygments.token import Comment, String

from simt.cpp import toolchain
from simt.cpp.kernel import CppKernel
from simt.cpp.kernels_file import KernelsFile
from simt.dropin.launches import Launcher
from simt.dropin.options import Settings
from simt.errors import ArgumentError, CompileError, SimtError
from simt.reports.typos import typo_advice
from simt.runtime import hooks
from simt.source import Span

_MAIN = re.compile(r"\b(?:int|auto)\s+main\s*\(")
_ATTRIBUTES = r"(?:__\w+__\s*(?:\([^;{]*?\)\s*)?)*"
_KERNEL = re.compile(rf"\b__global__\b[^;{{]*?\bvoid\s+{_ATTRIBUTES}(\w+)\s*\(")
_TEMPLATE_KERNEL = re.compile(rf"\btemplate\s*<(?=[^;{{]*__global__)[^;{{]*?\bvoid\s+{_ATTRIBUTES}(\w+)\s*\(")


class KernelTemplate:
    """`name["float, 32"]` is the kernel `name<float, 32>`."""

    def __init__(self, file: KernelsFile, name: str) -> None:
        self._file, self._name = file, name

    def __getitem__(self, arguments: Any) -> CppKernel:
        if not isinstance(arguments, str):
            example = f'{self._name}["float"][blocks, threads](...)'
            raise ArgumentError(f"{self._name} is a template. Give its arguments first, as text: {example}.")
        return self._file[f"{self._name}<{arguments}>"]

    def __repr__(self) -> str:
        return f"<kernel template {self._name}>"


@magics_class
class CudaMagics(Magics):
    @cell_magic
    def cuda(self, line: str, cell: str) -> None:
        """Compiles the cell as CUDA C++: %%cuda [NAME] [FLAGS] [-- ARGUMENTS]

        A cell with `main` runs, with the arguments. Any other defines its kernels in the notebook, and with a NAME,
        also the module that `simt.cpp` would give. The flags are nvcc's.
        """
        assert self.shell
        name, flags, arguments = _split(line)
        history: Any = self.shell.history_manager
        whole, body = history.input_hist_raw[-1].rstrip(), cell.rstrip()
        above = whole.removesuffix(body) if whole.endswith(body) else "\n"  # This magic's line, and any before it.
        text = "\n" * above.count("\n") + cell
        code = "".join(
            part for kind, part in CudaLexer().get_tokens(text) if kind not in Comment and kind not in String
        )
        if _MAIN.search(code):
            _run(text, name, flags, arguments)
        elif arguments:
            raise ArgumentError("The words after -- are for main, and this cell has none.")
        else:
            for each in _KERNEL.findall(code):  # If the cell does not compile, its old kernels must not pass for it.
                if isinstance(self.shell.user_ns.get(each), CppKernel):
                    del self.shell.user_ns[each]
            file = KernelsFile(text, flags, name=f"Cell In[{len(self.shell.user_ns['_ih']) - 1}]")
            templates = {each: KernelTemplate(file, each) for each in _TEMPLATE_KERNEL.findall(code)}
            self.shell.push(file._kernels() | templates | ({name: file} if name else {}))
            _advise_on_typos(file)


def _advise(text: str) -> None:
    print(f"{text}\n", file=sys.stderr)


def _advise_on_typos(file: KernelsFile) -> None:
    """A launch from Python shows no advice, so these come as a compiler's warnings do."""
    found: dict[Span, str] = {}
    for kernel in file._kernels().values() if file._module.typos else ():
        with suppress(CompileError):  # Its launch will say so.
            found |= dict(kernel.lowered()[0].program.typos)
    for span, typo in found.items():
        _advise(f"advice: {typo_advice(span, typo)}")


def _split(line: str) -> tuple[str, list[str], list[str]]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ArgumentError(f"Cannot read the words after %%cuda: {error}.") from None
    end = words.index("--") if "--" in words else len(words)
    name = words[0] if end and not words[0].startswith("-") else ""
    if name and not name.isidentifier():
        raise ArgumentError(f"%%cuda takes a name for the module, or flags, and {name!r} is neither.")
    return name, words[bool(name) : end], words[end + 1 :]


def _run(text: str, name: str, flags: list[str], arguments: list[str]) -> None:
    from simt.cpp import program

    if name:
        raise ArgumentError(f"A cell with main runs, and defines no module {name}. Put arguments for main after --.")
    launcher = Launcher(Settings(), _advise)
    with nullcontext() if hooks.is_intercepted() else launcher.in_charge():
        status = program.run(toolchain.save_text(text, "cell.cu"), arguments, flags, relay=True)
    if status:
        raise SimtError(f"The program ended with status {status}.")
