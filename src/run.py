"""The same as ``fsbench run``."""

import sys

from fsbench.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
