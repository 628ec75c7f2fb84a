#!/bin/sh
# Install the peers into benchmarks/.peers, apart from the project: some are GPL, and none is a dependency.
set -eu
home="$(cd "$(dirname "$0")/.." && pwd)/.peers"

[ -d "$home/python" ] || "${PYTHON:-python3}" -m venv "$home/python"
"$home/python/bin/python" -m pip install --quiet --no-compile \
    fast-select skfeature-chappers sklearn-genetic-opt scikit-learn boruta ipss

if [ ! -x "$home/R/bin/Rscript" ]; then
    if conda="$(command -v micromamba || command -v mamba || command -v conda)"; then
        "$conda" create --yes --quiet --prefix "$home/R" --override-channels --channel conda-forge \
            r-praznik r-boruta r-ranger
    else
        echo "The R peers were not installed: that needs micromamba, mamba or conda. Their rows will be left out." >&2
    fi
fi
