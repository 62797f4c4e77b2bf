"""Only one compare-and-swap can find the 0 that a release left, so one thread at a time holds a lot's lock.

The holder's writes come before its fence, the fence before its release, the release before the next thread's swap, and
that before the next thread's fence and reads. Take out either fence and the chain is broken.
"""

from simt import cuda


@cuda.jit(device=True)
def acquire(locks, k):
    """Returns once this thread holds locks[k], and can see all that earlier holders wrote."""
    while cuda.atomic.cas(locks, k, 0, 1) != 0:
        pass
    cuda.threadfence()


@cuda.jit(device=True)
def release(locks, k):
    """Passes on locks[k], and with it all that this thread wrote."""
    cuda.threadfence()
    cuda.atomic.exch(locks, k, 0)


@cuda.jit
def auction(prices, winners, locks, lots, bids):
    i = cuda.grid(1)
    if i < bids.size:
        lot, bid = lots[i], bids[i]
        acquire(locks, lot)
        if bid > prices[lot] or (bid == prices[lot] and i < winners[lot]):
            prices[lot], winners[lot] = bid, i
        release(locks, lot)
