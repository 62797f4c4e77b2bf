"""Kernels that were compiled from syntax trees."""

import ast
import inspect

import numpy as np
import pytest

import simt
from simt import cuda


def run(function):
    out = np.zeros(1)
    cuda.jit(function)[1, 1](out)
    return out[0]


def defined_by(tree, filename="<tree>"):
    exec(compile(ast.fix_missing_locations(tree), filename, "exec"), namespace := {"cuda": cuda})
    return namespace


def test_one_tree_that_is_changed_and_compiled_again_gives_each_its_own_kernel():
    tree, made = ast.parse("def fill(out):\n    out[0] = 1 ** 2"), []
    for value in (7, -3):
        tree.body[0].body[0].value.left.value = value
        made.append(defined_by(tree)["fill"])
    assert [*map(run, made)] == [49, 9]


def original(out):
    out[0] = 1


def test_the_file_that_a_tree_was_made_from_is_not_taken_for_it():
    tree = ast.increment_lineno(ast.parse(inspect.getsource(original)), original.__code__.co_firstlineno - 1)
    tree.body[0].body[0].value.value = 2
    assert (run(defined_by(tree, __file__)["original"]), run(original)) == (2, 1)


def test_functions_of_one_name_on_one_line():
    tree = ast.parse("made = []\n" + "".join(f"def k(out): out[0] = {n}\nmade.append(k)\n" for n in range(3)))
    for node in ast.walk(tree):
        for name in node._attributes:
            delattr(node, name)
    assert [*map(run, defined_by(tree)["made"])] == [0, 1, 2]


def test_a_fault_quotes_the_tree_as_text():
    tree = ast.parse("half = cuda.jit(lambda x: x // 2)\n@cuda.jit\ndef k(out):\n    out[ half( 0 ) ] = 1")
    tree.body[1].body[0].targets[0].slice.args[0].value = 10
    with pytest.raises(simt.KernelFault, match=r"(?s)index 5 .*<syntax tree of k>.*out\[half\(10\)\] = 1"):
        defined_by(tree)["k"][1, 1](np.zeros(1))
