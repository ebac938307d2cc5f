"""OpenCL objects, and the ordering between queues. `claret` re-exports the public names."""

# It completes `Device.context` and `Context.queue`, whose modules are below it.
from claret.runtime.commands import _queue as _queue
