"""The ``fsbench`` command for a checkout that is not installed, as under ``mlflow run``."""

from fsbench.cli import main

if __name__ == "__main__":
    main()
