"""The name under which programs check whether something is a kernel."""

from simt.python.dispatcher import Dispatcher

CUDADispatcher = Dispatcher
