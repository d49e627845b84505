"""Reads a file with scipy on all cores, and prints the seconds, the growth in bytes and the sum of the values."""

import pathlib
import re
import sys
import time

import scipy.io
import scipy.sparse


def memory(field: str) -> int:
    status = pathlib.Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(field + r":\s*(\d+)", status)[0])


before, start = memory("VmRSS"), time.perf_counter()
matrix = scipy.io.mmread(sys.argv[1])
print(time.perf_counter() - start, memory("VmHWM") - before, matrix.data.sum())
