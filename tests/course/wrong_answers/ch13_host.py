from tests.course.variants import Right, Wrong

SWAP = "        current, spare = spare, current\n"
TIMES = "    times[0] = start.elapsed_time(middle)\n    times[1] = middle.elapsed_time(end)\n"
FETCH = "    first.copy_to_host(out)\n"
WAIT_FOR_EACH = "    for stream in streams:\n        stream.synchronize()"
ROW_OUT = "work[k].copy_to_host(out[k], stream)"
WAIT_FOR_BUFFER = "sent[turn].synchronize()"
WAIT_FOR_SLOT = "emptied[k % 2].wait(inward)"

ANSWERS = [
    Wrong("copies", "in place", {"(spare, current)": "(current, current)", SWAP: ""}, says="race"),
    Wrong("copies", "never swaps", {SWAP: ""}, says="differ"),
    Wrong("copies", "fetches the older array", {"current.copy_to_host": "spare.copy_to_host"}, says="differ"),
    Wrong(
        "copies",
        "only moves the name",
        {"current.copy_to_host(out)": "out = current.copy_to_host()"},
        says="nothing wrote",
    ),
    Wrong("copies", "never copies in", {"cuda.to_device(a)": "cuda.device_array_like(a)"}, says="uninitialized"),
    Wrong(
        "copies",
        "rounds the blocks down",
        {"(a.size + THREADS - 1) // THREADS": "max(1, a.size // THREADS)"},
        says="uninit",
    ),
    Wrong(
        "copies",
        "launches on NumPy arrays",
        {
            "cuda.to_device(a), cuda.device_array_like(a)": "a.copy(), a.copy()",
            "current.copy_to_host(out)": "out[:] = current",
        },
        says="copies in: 6",
    ),
    Wrong("copies", "fetches each round", {SWAP: f"{SWAP}        current.copy_to_host(out)\n"}, says="copies out"),
    Wrong(
        "copies",
        "allocates each round",
        {SWAP: "        current, spare = spare, cuda.device_array_like(a)\n"},
        says="new device memory",
    ),
    Wrong(
        "copies",
        "uses its input as room",
        {"current.copy_to_host(out)": "out[:] = current.copy_to_host(a)"},
        says="changed its input",
    ),
    Wrong(
        "copies",
        "needs no GPU",
        body="for _ in range(rounds):\n    a = a + a.take(range(1, a.size + 1), mode='wrap')\nout[:] = a",
        says="launches: 0",
    ),
    Right("copies", "copies on the device", {SWAP: "        current.copy_to_device(spare)\n"}),
    Right(
        "copies",
        "waits all the same",
        {"current.copy_to_host(out)": "cuda.synchronize()\n    out[:] = current.copy_to_host()"},
    ),
    Wrong(
        "events",
        "the host's clock",
        {TIMES: "    import time\n    times[:] = time.perf_counter()\n"},
        says="not a time that you took",
    ),
    Wrong(
        "events",
        "times the copy too",
        {"    first.copy_to_device(a)\n    start.record()": "    start.record()\n    first.copy_to_device(a)"},
        says="the copy on line",
    ),
    Wrong(
        "events",
        "times both from the start",
        {"middle.elapsed_time(end)": "start.elapsed_time(end)"},
        says="backwards alone",
    ),
    Wrong(
        "events",
        "the events the wrong way round",
        {"start.elapsed_time(middle)": "middle.elapsed_time(start)"},
        says="times nothing",
    ),
    Wrong(
        "events", "waits for the middle one", {"end.synchronize()": "middle.synchronize()"}, says="has not happened yet"
    ),
    Wrong("events", "in seconds", {"elapsed_time(end)": "elapsed_time(end) / 1000"}, says="not a time that you took"),
    Right("events", "lets the copy out be its wait", {"    end.synchronize()\n": "", TIMES + FETCH: FETCH + TIMES}),
    Right(
        "events",
        "warms up",
        {
            "    start.record()": (
                "    squares[blocks, THREADS](second, first)\n    cuda.synchronize()\n    start.record()"
            )
        },
    ),
    Right(
        "events",
        "one pair of events twice, on a stream",
        body="""
        blocks = (a.shape[-1] + THREADS - 1) // THREADS
        stream, start, end = cuda.stream(), cuda.event(), cuda.event()
        first.copy_to_device(a, stream)
        for k, (kernel, args) in enumerate([(squares, (second, first)), (backwards, (first, second))]):
            start.record(stream)
            kernel[blocks, THREADS, stream](*args)
            end.record(stream)
            stream.synchronize()
            times[k] = cuda.event_elapsed_time(start, end)
        first.copy_to_host(out)
        """,
    ),
    Wrong("overlap", "one stream", {"range(3)": "range(1)"}, says="launches that no copy can overlap"),
    Wrong("overlap", "launches on the default stream", {"THREADS, stream]": "THREADS]"}, says="no copy can overlap"),
    Wrong(
        "overlap",
        "waits after each row",
        {ROW_OUT: f"{ROW_OUT}\n        stream.synchronize()"},
        says="no copy can overlap",
    ),
    Wrong(
        "overlap",
        "fetches into ordinary memory",
        {ROW_OUT: "out[k] = work[k].copy_to_host(stream=stream)"},
        says="can overlap",
    ),
    Wrong(
        "overlap",
        "fetches all at the end",
        {
            f"        {ROW_OUT}\n": "",
            WAIT_FOR_EACH: f"{WAIT_FOR_EACH}\n    work.copy_to_host(out)",
        },
        says="no launch can overlap",
    ),
    Wrong(
        "overlap", "waits for the last stream only", {WAIT_FOR_EACH: "    stream.synchronize()"}, says="without waiting"
    ),
    Wrong("overlap", "waits for the device", {WAIT_FOR_EACH: "    cuda.synchronize()"}, says="whole device"),
    Wrong(
        "overlap",
        "a stream for each step, and no events",
        {"THREADS, stream]": "THREADS, streams[(k + 1) % 3]]"},
        says="race",
    ),
    Wrong(
        "overlap",
        "reads too early",
        {ROW_OUT: f"{ROW_OUT}\n        print(out[k, 0])"},
        says="the host and unfinished work",
    ),
    Right("overlap", "two streams", {"range(3)": "range(2)"}),
    Right("overlap", "a stream for each row", {"range(3)": "range(rows)"}),
    Right(
        "overlap",
        "step by step",
        body="""
        blocks = (a.shape[-1] + THREADS - 1) // THREADS
        streams = [cuda.stream() for _ in a]
        for k, stream in enumerate(streams):
            cuda.to_device(a[k], stream, to=work[k])
        for k, stream in enumerate(streams):
            triple[blocks, THREADS, stream](work[k])
        for k, stream in enumerate(streams):
            work[k].copy_to_host(out[k], stream)
        for stream in streams:
            stream.synchronize()
        """,
    ),
    Wrong("staging", "no buffer", {"(buffers[turn], stream)": "(a[k], stream)"}, says="from ordinary memory"),
    Wrong("staging", "one buffer", {"turn = k % 2": "turn = 0"}, says="after a wait for the one before"),
    Wrong(
        "staging",
        "waits for the stream",
        {WAIT_FOR_BUFFER: "stream.synchronize()"},
        says="after a wait for the one before",
    ),
    Wrong(
        "staging",
        "makes the stream wait, and not the host",
        {WAIT_FOR_BUFFER: "sent[turn].wait(stream)"},
        says="the host and unfinished work",
    ),
    Wrong(
        "staging",
        "records before the copy",
        {
            "        sent[turn].record(stream)\n": "",
            "        row.copy_to": "        sent[turn].record(stream)\n        row.copy_to",
        },
        says="race",
    ),
    Wrong(
        "staging",
        "fills behind the check's back, with no wait",
        {f"        {WAIT_FOR_BUFFER}\n": "", "buffers[turn][:] = a[k]": "memoryview(buffers[turn])[:] = a[k]"},
        says="race",
    ),
    Wrong(
        "staging",
        "a buffer for each row",
        {"range(2)": "range(rows)", "buffers[turn][:]": "buffers[k][:]", "(buffers[turn],": "(buffers[k],"},
        says="new pinned memory",
    ),
    Wrong("staging", "two streams and one row", {"turn = k % 2": "turn, stream = k % 2, cuda.stream()"}, says="race"),
    Right(
        "staging",
        "records after the launch",
        {
            "        sent[turn].record(stream)\n": "",
            "(total, row)\n": "(total, row)\n        sent[turn].record(stream)\n",
        },
    ),
    Right(
        "staging",
        "one allocation",
        {"[cuda.pinned_array(columns, a.dtype) for _ in range(2)]": "cuda.pinned_array((2, columns), a.dtype)"},
    ),
    Wrong(
        "stream_race",
        "waits only for the launch",
        {"emptied[k % 2].record(outward)": "emptied[k % 2].record(compute)"},
        says="race",
    ),
    Wrong("stream_race", "holds back the wrong stream", {WAIT_FOR_SLOT: "emptied[k % 2].wait(compute)"}, says="race"),
    Wrong(
        "stream_race",
        "one event for both slots",
        {"[cuda.event(), cuda.event()]": "[cuda.event()] * 2"},
        says="no copy can overlap",
    ),
    Wrong("stream_race", "stops the host", {WAIT_FOR_SLOT: "emptied[k % 2].synchronize()"}, says="still to queue"),
    Wrong(
        "stream_race",
        "more room",
        {"slot = slots[k % 2]": "slot = cuda.device_array(columns, a.dtype)"},
        says="new device memory",
    ),
    Wrong(
        "stream_race",
        "a comment for an excuse",
        {f"        {WAIT_FOR_SLOT}\n": "", "(a[k], inward)": "(a[k], inward)  # simt: ignore[race]"},
        says="race",
    ),
    Right("stream_race", "no wait for the first two", {WAIT_FOR_SLOT: f"if k >= 2:\n            {WAIT_FOR_SLOT}"}),
    Right(
        "stream_race",
        "a stream for each slot",
        body="""
        blocks = (a.shape[-1] + THREADS - 1) // THREADS
        streams = cuda.stream(), cuda.stream()
        for k in range(len(a)):
            slot, stream = slots[k % 2], streams[k % 2]
            slot.copy_to_device(a[k], stream)
            negate[blocks, THREADS, stream](slot)
            slot.copy_to_host(out[k], stream)
        for stream in streams:
            stream.synchronize()
        """,
    ),
]
