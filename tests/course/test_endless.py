import pytest

from simt.course.endless import is_endless


@pytest.mark.parametrize(
    ("loop", "endless"),
    [
        ("while True: work()", True),
        ("while i < 10:\n    print(i)\n    total += i", True),
        ("while True:\n    if done(): break", False),
        ("while i < 10**9: i += 1", False),
        ("while i < 10: step()", False),
        ("while queue: del queue[0]", False),
        ("while time.time() < end: pass", False),
        ("for i in range(10**9): pass", False),
        ("%time x = 1", False),
    ],
)
def test_only_a_loop_with_no_way_out_is_endless(loop, endless):
    assert is_endless(f"i = 0\n{loop}", 2) == endless
    assert not is_endless(f"i = 0\n{loop}", 1)
