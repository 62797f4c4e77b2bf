"""Records a launch step by step: which lanes ran which line, what they computed and which cells they touched."""

from simt.tracing.run import trace
from simt.tracing.steps import Action, Effect, Step
from simt.tracing.storage import load
from simt.tracing.traces import Trace
from simt.tracing.viewers import Mismatch, Topic, Viewer
from simt.tracing.witnesses import witness

__all__ = ["Action", "Effect", "Mismatch", "Step", "Topic", "Trace", "Viewer", "load", "trace", "witness"]
