from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("divergence", "even cells twice", {" + warp % 2": ""}, says="no thread wrote"),
    Right(
        "coalescing",
        "by row and column",
        {"out[i] = a[i] + b[i];": "{ int cell = i / columns * columns + i % columns; out[cell] = a[cell] + b[cell]; }"},
    ),
    Wrong("structs", "fields overlap", {"field * count + particle": "field + particle"}, says="race"),
    Wrong("bank_conflicts", "an even padding", {"COLUMNS + 1": "COLUMNS + 2"}, says="bank conflicts"),
    Wrong("coarsening", "totals start unset", {" = {};": ";"}, says="uninitialized"),
    Wrong(
        "float64", "converts too late", {"0.5f * static_cast<float>(mass)": "0.5f * mass"}, says="float64 operations"
    ),
]
