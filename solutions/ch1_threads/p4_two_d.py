"""x picks the column and y the row, and each is held against its own extent.

One guard on the number of cells would not do. A thread past the end of a row is inside the array's memory, at the
start of the next row, so a GPU would quietly write to the wrong cell.
"""

from simt import cuda


@cuda.jit
def mirror(out, image):
    row, column = cuda.threadIdx.y, cuda.threadIdx.x
    rows, columns = image.shape
    if row < rows and column < columns:
        out[row, column] = image[row, columns - 1 - column]
