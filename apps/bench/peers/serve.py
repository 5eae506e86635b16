"""The Python end of `withPython`: one JSON call on each line of standard input, one reply on standard output."""

import json
import sys
import time


def timed(work):
    """In milliseconds."""
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def serve(*functions):
    by_name = {function.__name__: function for function in functions}
    # Whatever a library prints must not be taken for a reply.
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        call = json.loads(line)
        print(json.dumps(by_name[call["name"]](**call["args"])), file=replies, flush=True)
