from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("map", "a missing semicolon", {"a[i] * a[i];": "a[i] * a[i]"}, says="error: expected ';'"),
    Wrong("map", "not a kernel", {"__global__": "__device__"}, says="no kernel called `square`"),
    Wrong("map", "drops the extent", {", int n": ""}, says="takes 2 arguments, not 3"),
    Wrong("map", "another type", {"const float": "const double"}, says="cannot take an array of float32"),
    Wrong(
        "map",
        "one thread does it all",
        {"int i = threadIdx.x;": "if (!threadIdx.x) for (int i = 0; i < n; ++i)"},
        says="Share the work",
    ),
    Right("map", "renames the extent", {"int n": "unsigned size"}),
    Wrong("zip", "overwrites", {"+=": "="}, says="differ"),
    Wrong("guard", "off by one", {"i < n": "i <= n"}, says="out-of-bounds"),
    Right("guard", "returns early", {"if (i < n)": "if (i >= n) return;"}),
    Wrong(
        "two_d",
        "guards the flat index",
        {"row < rows && column < columns": "row * columns + column < rows * columns"},
        says="out-of-bounds",
    ),
    Wrong(
        "two_d", "swaps the extents", {"int rows, int columns": "int columns, int rows"}, says="but the grader passes"
    ),
    Wrong(
        "broadcast",
        "rounds to an integer",
        {"fabsf(a[row] - b[column])": "abs(int(a[row] - b[column]))"},
        says="differ",
    ),
    Wrong("blocks", "forgets its block", {"blockIdx.x * blockDim.x + ": ""}, says="no thread wrote"),
    Wrong("grid_stride", "strides by a block", {"gridDim.x * blockDim.x": "blockDim.x"}, says="same"),
    Wrong("two_d", "indexes with a comma", {"out[row * columns + column]": "out[row, column]"}, says="race"),
    Wrong("two_d", "does not mirror", {"columns - 1 - column": "column"}, says="out[0][0] should be"),
]
