from tests.course.variants import Right, Wrong

ANSWERS = [
    Wrong("divergence", "even cells twice", {" + warp % 2": ""}, says="no thread wrote"),
    Right(
        "coalescing",
        "by row and column",
        {"out[i] = a[i] + b[i];": "{ int cell = i / columns * columns + i % columns; out[cell] = a[cell] + b[cell]; }"},
    ),
    Right("structs", "the fields backwards", {"field * count": "(FIELDS - 1 - field) * count"}),
    Wrong("structs", "fields overlap", {"field * count + particle": "field + particle"}, says="race"),
    Wrong("bank_conflicts", "an even padding", {"ROWS + 1": "ROWS + 2"}, says="bank conflicts"),
    Wrong("bank_conflicts", "pads the other side", {"ROWS + 1": "COLUMNS + 1"}, says="out-of-bounds"),
    Right(
        "bank_conflicts",
        "a swizzle",
        {"ROWS + 1": "ROWS", "[column][row]": "[column][row ^ column]", "[k][t]": "[k][t ^ k]"},
    ),
    Wrong("coarsening", "totals start unset", {" = {};": ";"}, says="uninitialized"),
    Wrong(
        "float64", "converts too late", {"0.5f * static_cast<float>(mass)": "0.5f * mass"}, says="float64 operations"
    ),
    Wrong("float64", "the exponent stays wide", {"powf(speed, 2.0f)": "pow(speed, 2.0)"}, says="float64 operations"),
    Wrong("float64", "an integer exponent", {"powf(speed, 2.0f)": "pow(speed, 2)"}, says="use `powf` for `pow`"),
    Wrong("float64", "a reciprocal", {"total / steps": "total * (1.0 / steps)"}, says="float64 operations"),
    Right("float64", "the overload for floats", {"powf(": "pow("}),
    Right("float64", "a product for the power", {"powf(speed, 2.0f)": "speed * speed"}),
]
