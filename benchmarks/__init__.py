"""Timings, for docs/performance.md: `make bench`, or `make bench ARGS=classroom` for one part."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does; idle BLAS threads inflate CPU time
