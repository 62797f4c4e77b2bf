"""10.4 A hash table

A histogram needs a bin for every possible value. When the values, here called **keys**, are large and few of them
occur, a **hash table** gives out bins as they are needed. Its cells are called **slots**, and each key has a
**home** among them, worked out from the key. If another key has taken that, it tries the next slot, and so on,
going round from the last slot to the first. This is *linear probing*.

It needs no lock. One compare-and-swap tries to put the key in a slot, and what it finds there says what happened:

| It finds | Meaning |
|---|---|
| `EMPTY` | The slot is now this key's |
| The same key | Another thread has put it there, perhaps a moment ago |
| Another key | Try the next slot |

Go by what the swap returns. A plain read of the slot, before it or after, races with the other threads' swaps.

```text
keys     10 7 18 10 15        homes   2 7 2 2 7
slot     0  1  2  3  4  5  6  7
table    15 .  10 18 .  .  .  7       one of the possible results
counts   1  0  2  1  0  0  0  1
```

**Your task.**
There is a thread for each key, and perhaps some to spare. Put each different key in one slot of `table`, by linear
probing from `home_of(key, table.size)`. Count how often it occurs in the same slot of `counts`. `table` starts as
`EMPTY` and `counts` as 0. No key is negative. There are enough slots, 8 in the example, but there may be none left
over.

The result, as NumPy would work it out on a CPU:

```python
def spec(table, counts, keys):
    for key in keys:  # Any other order is as good, and may give other slots.
        place = key % table.size
        while table[place] not in (EMPTY, key):
            place = (place + 1) % table.size
        table[place] = key
        counts[place] += 1
    return table, counts
```

For example:

```text
table starts as -1 in every cell
counts starts as 0 in every cell
keys = [10  7 18 10 15]

count_keys[1, 8](table, counts, keys)

table = [15 -1 10 18 -1 -1 -1  7]
counts = [1 0 2 1 0 0 0 1]
```

The grader also checks:

- Global loads by the busiest thread: at most 16 in the example. A thread inserts only its own key, and stops at
  that key's slot.

Grade it: simt check hash_table
Stuck?    simt hint hash_table
"""

from simt import cuda

EMPTY = -1


@cuda.jit(device=True)
def home_of(key, slots):
    """Returns the first slot to try."""
    return key % slots


@cuda.jit
def count_keys(table, counts, keys):
    pass  # Your code here.
