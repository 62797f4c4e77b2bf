from tests.course.variants import Right, Wrong

FREE = "for (float *array : arrays) cudaFree(array);"
ROW_OUT = "cudaMemcpyAsync(out + k * columns, row, bytes, cudaMemcpyDeviceToHost, stream);"
WAIT_FOR_BUFFER = "cudaEventSynchronize(sent[turn]);"
WAIT_FOR_SLOT = "cudaStreamWaitEvent(inward, emptied[k % 2]);"

ANSWERS = [
    Wrong("copies", "cells for bytes", {"n * sizeof(float)": "n"}, says="multiply by sizeof"),
    Wrong(
        "copies",
        "the wrong direction",
        {"cudaMemcpyHostToDevice": "cudaMemcpyDeviceToHost"},
        says="cudaErrorInvalidValue",
    ),
    Wrong("copies", "a host pointer in a kernel", {"arrays[k % 2], n": "a, n"}, says="out-of-bounds"),
    Wrong("copies", "a device pointer on the host", {FREE: "out[0] = arrays[0][0];"}, says="through a device pointer"),
    Wrong("copies", "frees one of two", {FREE: "cudaFree(arrays[0]);"}, says="leaks this device memory"),
    Wrong("copies", "writes past the end", {FREE: f"{FREE} out[n] = 0;"}, says="wrote outside `out`"),
    Wrong(
        "copies",
        "another signature",
        {"int rounds, int n": "int rounds, int n, int m"},
        says="It needs `void run_rounds(",
    ),
    Right(
        "copies",
        "one allocation",
        {
            "for (float *&array : arrays) cudaMalloc(&array, bytes);": (
                "cudaMalloc(arrays, 2 * bytes); arrays[1] = arrays[0] + n;"
            ),
            FREE: "cudaFree(arrays[0]);",
        },
    ),
    Right(
        "copies", "clears an array first", {"    for (int k": "    cudaMemset(arrays[1], 0, bytes);\n    for (int k"}
    ),
    Wrong(
        "events",
        "times both from the start",
        {"marks[k], marks[k + 1]": "marks[0], marks[k + 1]"},
        says="backwards alone",
    ),
    Wrong(
        "events",
        "waits for the middle one",
        {"Synchronize(marks[2])": "Synchronize(marks[1])"},
        says="has not happened yet",
    ),
    Right("events", "waits for the device", {"cudaEventSynchronize(marks[2])": "cudaDeviceSynchronize()"}),
    Wrong("overlap", "the stream in the place of the bytes", {"THREADS, 0, stream": "THREADS, stream"}, says="error"),
    Wrong("overlap", "launches on the default stream", {", 0, stream>>>": ">>>"}, says="no copy can overlap"),
    Wrong(
        "overlap",
        "a blocking copy out",
        {ROW_OUT: "cudaMemcpy(out + k * columns, row, bytes, cudaMemcpyDeviceToHost);"},
        says="no copy can overlap",
    ),
    Wrong(
        "overlap",
        "reads too early",
        {ROW_OUT: f"{ROW_OUT} out[k * columns] += 0;"},
        says="the host and unfinished work",
    ),
    Right(
        "overlap",
        "streams that do not block",
        {"cudaStreamCreate(&stream)": "cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)"},
    ),
    Wrong(
        "staging",
        "ordinary buffers",
        {"cudaMallocHost(&buffers[turn], bytes)": "buffers[turn] = (float *)malloc(bytes)", "cudaFreeHost(": "free("},
        says="from ordinary memory",
    ),
    Wrong(
        "staging",
        "waits for the stream",
        {WAIT_FOR_BUFFER: "cudaStreamSynchronize(stream);"},
        says="after a wait for the one before",
    ),
    Wrong("staging", "the wrong call to free", {"cudaFreeHost(": "cudaFree("}, says="cudaFree failed"),
    Wrong(
        "staging",
        "the default stream does not wait",
        {"cudaStreamCreate(&stream)": "cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)"},
        says="race",
    ),
    Right("staging", "polls", {WAIT_FOR_BUFFER: "while (cudaEventQuery(sent[turn]) == cudaErrorNotReady) {}"}),
    Right(
        "staging",
        "one allocation, filled by a loop",
        {
            "cudaMallocHost(&buffers[turn], bytes);": (
                "if (turn) buffers[1] = buffers[0] + columns; else cudaMallocHost(buffers, 2 * bytes);"
            ),
            "cudaFreeHost(buffers[turn]);": "if (!turn) cudaFreeHost(buffers[0]);",
            "memcpy(buffers[turn], a + k * columns, bytes);": (
                "for (int i = 0; i < columns; ++i) buffers[turn][i] = a[k * columns + i];"
            ),
        },
    ),
    Wrong(
        "stream_race", "waits only for the launch", {"emptied[k % 2], outward": "emptied[k % 2], compute"}, says="race"
    ),
    Wrong(
        "stream_race", "stops the host", {WAIT_FOR_SLOT: "cudaEventSynchronize(emptied[k % 2]);"}, says="still to queue"
    ),
    Right("stream_race", "no wait for the first two", {WAIT_FOR_SLOT: f"if (k >= 2) {WAIT_FOR_SLOT}"}),
]
