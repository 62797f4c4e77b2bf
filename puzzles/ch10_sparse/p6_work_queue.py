"""10.6 A work queue

A grid-stride loop deals out the jobs before any has begun. If some take far longer than others, one block may be
dealt all the long ones, and finish long after the rest.

With a **work queue**, a block takes its next job only when it is free. The queue is just a counter, and a ticket is
a job's number. Blocks that stay and take job after job like this are called **persistent**.

One thread takes the ticket for its block, and passes it on through shared memory. That cell is used again on every
trip, so think of puzzle 8.1: when may it be read, and when may it be replaced?

```text
block 0    job 0 ..................... | no job left
block 1    job 1 ... | job 2 ....... | no job left
```

**Your task.**
Job `j` is to multiply the cells of `values` from `starts[j]` up to `starts[j + 1]` by `factors[j]`. Each block
takes jobs from the counter `queue[0]` until none is left, and its threads share each job's cells.

The counter need not start at 0: jobs before it are someone else's, so leave them alone. The counter may end at any
value.

The result, as NumPy would work it out on a CPU:

```python
def spec(values, queue, starts, factors):
    for job in range(queue[0], factors.size):
        values[starts[job] : starts[job + 1]] *= factors[job]
    return values
```

For example:

```text
values = [3 1 4 1 5 9 2 6]
queue = [0]
starts = [0 5 6 8]
factors = [ 2 10 -1]

scale_lists[2, 2](values, queue, starts, factors)

values = [ 6  2  8  2 10 90 -2 -6]
```

The grader also checks:

- Global atomics: at least 5 and at most 7 in the example. One thread takes the tickets for its block: one for each
  job, and in every block one more, to learn that none is left.
- Global stores by the busiest thread: at most 10 in the example. All the threads of a block share its job.

Grade it: simt check work_queue
Stuck?    simt hint work_queue
"""

import numpy as np

from simt import cuda


@cuda.jit
def scale_lists(values, queue, starts, factors):
    ticket = cuda.shared.array(1, np.int32)
    # Your code here.
