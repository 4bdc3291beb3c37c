"""Run a command, and print its wall time and the peak memory of all its processes together."""

import sys
import time
from contextlib import suppress

import psutil

if __name__ == "__main__":
    start, peak = time.monotonic(), 0
    command = psutil.Popen(sys.argv[1:])
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.2)
    print(f"{time.monotonic() - start:.0f} s, {peak / 1e9:.2f} GB", file=sys.stderr)
    sys.exit(command.returncode)
