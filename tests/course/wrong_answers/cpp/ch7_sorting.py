from tests.course.variants import Wrong

ANSWERS = [
    Wrong("warp_sort", "== binds before &", {"backwards = lane & run": "backwards = lane & run != 0"}, says="differ"),
    Wrong("pad_and_sort", "a finite dummy", {"INFINITY": "3.4028235e38f"}, says="differ"),
    Wrong("beyond_a_block", "the direction within a tile", {"(start + left) & run": "left & run"}, says="differ"),
    Wrong("warp_sort", "no brackets", {"is_right = lane & distance": "is_right = lane & distance != 0"}, says="differ"),
]
