"""The name under which programs check whether something is a kernel."""

from simt.python.dispatcher import Dispatcher
from simt.python.host.left_out import missing_from

__getattr__ = missing_from("numba.cuda.dispatcher")

CUDADispatcher = Dispatcher
