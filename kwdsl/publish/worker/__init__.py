"""What runs under Pyodide in a published site's web worker. static/site/worker.js drives its `host.Host`."""

import time

if not hasattr(time, "thread_time"):  # Pyodide has no clock for processor time, and only one thread.
    time.thread_time = time.monotonic
