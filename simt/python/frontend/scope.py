"""One function being lowered: its variables, and where its other names come from."""

import ast
from collections.abc import Callable, Hashable, Iterable
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn

from simt.errors import CompileError
from simt.ir.instructions import Bind
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.freezing import freeze
from simt.python.frontend.joins import Path, Variables, join
from simt.python.frontend.parsing import Definition, FunctionNode, names_in, span_of
from simt.python.frontend.symbols import KERNEL_NAMES, NEEDING_THE_MODULE, Symbol
from simt.python.frontend.values import Array, Conflict, Value, scalars, tuple_items
from simt.source import Span

if TYPE_CHECKING:
    from simt.python.frontend.recursion import Subroutine

RESULT = "the function's result"  # Held as a variable while paths join. No user's variable has a space in its name.


class DeadEnd(Exception):
    """The current path cannot be lowered further: it always raises, or needs a type that a later pass will know."""


class Scope:
    """`outer` is the function in whose body this one is defined. `identity` tells specialisations apart."""

    def __init__(
        self,
        b: Emitter,
        definition: Definition,
        node: FunctionNode,
        caller: "Scope | None" = None,
        outer: "Scope | None" = None,
        identity: Hashable = (),
        hidden: bool = False,
    ) -> None:
        self.b, self.definition, self.node = b, definition, node
        self.caller, self.outer, self.identity = caller, outer, identity
        self.call_span = b.span
        self.hidden = hidden  # Part of simt's own library, so it is reported at the call.
        self.only_array = ""  # Of a hidden function that takes one: the user's name for it.
        self.variables: Variables = {}
        self.stack: tuple[Scope, ...] = (*caller.stack, self) if caller else (self,)
        self.subroutine: Subroutine | None = None  # If the function calls itself.
        self.locals, self.nonlocals, self.shared = names_in(node)
        self.first_argument = ""  # Of the call being lowered, as the user wrote it.
        self.returns: list[Path] = []
        self.loops: list[tuple[list[Path], list[Path]]] = []  # The breaks and continues of each open loop.
        self.loop_types: dict[ast.AST, dict[str, Any]] = {}
        self.unset_reads: list[CompileError] = []

    def span(self, node: ast.AST) -> Span:
        return (
            self.call_span
            if self.hidden
            else span_of(node, self.definition.source, self.call_span if self.caller else None)
        )

    def fail(self, node: ast.AST, message: str) -> NoReturn:
        raise CompileError(message, self.span(node))

    def refuse(self, refusals: Iterable[tuple[ast.AST, str]]) -> None:
        for node, message in refusals:
            self.fail(node, message)

    def require_defined(self, node: ast.AST) -> None:
        """Every name in it, though no path may come to them."""
        inside = list(ast.walk(node))
        bound = {each.arg for each in inside if isinstance(each, ast.arg)} | self.locals.keys() | self.variables.keys()
        for each in inside:
            if isinstance(each, ast.Name) and each.id not in bound and not self.outer:
                outer, self.b.span = self.b.span, self.span(each)
                self._global(each.id)
                self.b.span = outer

    def is_parameter(self, name: str) -> bool:
        return name not in self.locals and name in self.variables

    def lookup(self, name: str) -> Value:
        value = self.variables.get(name)
        if isinstance(value, Conflict):
            self.b.fail(f"{name} is {value.reason}, so it has no one type here.")
        if value is not None:
            return value
        if name in self.locals:
            error = CompileError(f"{name} is read before anything is assigned to it.", self.b.span)
            # A loop's next pass may know its type, but numba wants some assignment to come earlier in the text.
            if not self.loops or (self.locals[name] > self.b.span.line and not self.hidden):
                raise error
            self.unset_reads.append(error)
            raise DeadEnd
        if self.outer:
            return self.outer.lookup(name)
        found = self.b.frozen.value(self.definition.function, name, partial(self._global, name))
        if isinstance(found, Symbol) and found.name.removeprefix("cuda.").split(".")[0] in NEEDING_THE_MODULE:
            self.b.fail(f"numba.cuda cannot use {name} under a name of its own. Write {found.name} in the kernel.")
        return freeze(self.b, found, name)

    def _global(self, name: str) -> Any:
        function: Any = self.definition.function
        try:
            if name in function.__code__.co_freevars:
                return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
            return function.__globals__[name] if name in function.__globals__ else function.__builtins__[name]
        except (KeyError, ValueError):
            guess = [f"cuda.{name}"] if name in KERNEL_NAMES else []
            guess += get_close_matches(name, [*self.variables, *function.__globals__], 1, 0.75)
            self.b.fail(f"The name {name} is not defined." + (f" Did you mean {guess[0]}?" if guess else ""))

    def bind(self, name: str, value: Value) -> None:
        self.variables[name] = value
        if isinstance(value, Array):
            for allocation in self.b.allocations.values():
                if allocation.register == value.buffer.register and not allocation.name:
                    allocation.name = name
        elif not self.hidden and " " not in name:
            self._announce(name, value)

    def _announce(self, name: str, value: Value) -> None:
        self.b.spend()
        if (items := tuple_items(value)) is not None:
            for number, item in enumerate(items):
                self._announce(f"{name}[{number}]", item)
        elif len(parts := list(islice(scalars(value), 2))) == 1:
            self.b.emit(Bind, (), *parts, variable=name, function=self.definition.source.function)

    def checkpoint(self) -> Callable[[], None]:
        """Returns a function that undoes whatever is lowered from here on, as often as it is called."""
        mark, variables, returns, unset_reads = self.b.mark(), self.variables, len(self.returns), len(self.unset_reads)

        def undo() -> None:
            self.b.roll_back(mark)
            self.variables = variables
            del self.returns[returns:], self.unset_reads[unset_reads:]

        return undo

    def leave(self) -> list[Path]:
        """Takes the current path away, to be joined to others later. The list is empty if no path leads here."""
        block, self.b.current = self.b.current, None
        return [Path(block, dict(self.variables))] if block else []

    def follow(self, lower: Callable[[], object]) -> list[Path]:
        """Lowers the rest of the current path, and takes it away."""
        try:
            lower()
        except DeadEnd:
            self.b.current = None
        return self.leave()

    def join(self, paths: list[Path]) -> None:
        self.variables = join(self.b, paths)
