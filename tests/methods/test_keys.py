"""A method's key changes with all that its results depend on, and with nothing else."""

import importlib
import os
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from fsbench.methods import code
from fsbench.methods.method import build_method
from fsbench.methods.sections import builtin

IMPORTS = """
import functools, numba, numpy as np
from sklearn.feature_selection import SelectKBest, chi2, f_classif, mutual_info_classif
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
"""
# Each defines `method`, and has a place for an edit.
DEFINITIONS = {
    "an instance": ("method = SelectKBest({})", "f_classif", "chi2"),
    "a partial": ("method = functools.partial(mutual_info_classif, n_neighbors={})", 3, 4),
    "a library's decorator": ("@np.errstate(all='ignore')\ndef method(X, y): return X[{}]", 0, 1),
    "a cache": ("@functools.cache\ndef row(): return {}\ndef method(X, y): return X[row()]", 0, 1),
    "a compiled function": ("@numba.njit\ndef method(X, y): return X[{}]", 0, 1),
    "a closure": ("def make(n): return lambda X, y: X[n]\nmethod = make({})", 0, 1),
    "a default": ("def method(X, y, row={}): return X[row]", 0, 1),
    "a global": (
        "ROWS = np.array([{}])\ndef method(X, y): return [X[n] for n in ROWS if 'a' in {{'a', 'b'}}]",
        0,
        1,
    ),
    "a recursive helper": (
        "def row(n): return row(n - 1) if n else {}\ndef method(X, y): return X[row(2)]",
        0,
        1,
    ),
    "a class in a Pipeline": (
        "class Step(FunctionTransformer):\n    def transform(self, X): return super().transform(X) * {}\n"
        "method = make_pipeline(Step(), SelectKBest())",
        1,
        2,
    ),
}


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Writes modules to a folder on the path, and forgets them as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(**sources):
        for path in tmp_path.glob("*.py"):
            sys.modules.pop(path.stem, None)
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()

    yield write
    write()


def key(target, group="fs", **options):
    return build_method(group, "mine", {"_target_": target, **options}).key


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_an_edit_in_a_file_or_a_notebook_changes_the_key(kind, modules):
    template, old, new = DEFINITIONS[kind]
    from_file, from_notebook = [], []
    for number, value in enumerate([old, new, old]):
        modules(mine=IMPORTS + template.format(value))
        from_file.append(key("mine.method"))
        notebook = {"__name__": "__main__"}
        exec(compile("\n" * number + IMPORTS + template.format(value), f"cell {number}", "exec"), notebook)
        from_notebook.append(key(notebook["method"]))
    for keys in (from_file, from_notebook):
        assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    "steps",
    [
        [{"_target_": "mine.Step"}],
        [
            {
                "_target_": "sklearn.preprocessing.FunctionTransformer",
                "func": {"_target_": "hydra.utils.get_method", "path": "mine.step"},
            }
        ],
    ],
)
def test_an_edit_to_a_step_of_a_configured_pipeline_changes_the_key(steps, modules):
    steps = [["step", steps[0]], ["nb", {"_target_": "sklearn.naive_bayes.GaussianNB"}]]
    keys = set()
    for factor in (1, 2):
        modules(mine=f"{IMPORTS}class Step(FunctionTransformer): pass\ndef step(X): return {factor} * X")
        keys.add(key("sklearn.pipeline.Pipeline", "classifier", steps=steps))
    assert len(keys) == 2


def test_a_module_that_differs_in_memory_is_hashed_and_sent_as_it_is_there(modules):
    modules(mine="ROW = 0\ndef score(X, y): return X[ROW]")
    mine = importlib.import_module("mine")
    before = key(mine.score)
    mine.ROW = 1
    method = build_method("fs", "mine", {"_target_": mine.score})
    assert method.key != before
    assert order_elsewhere(method) == b"[0 1 2]"


def test_what_cannot_be_hashed_is_never_reused():
    lock = threading.Lock()

    def score(X, y):
        with lock:
            return X[0]

    assert key(score) != key(score)


def test_a_library_anywhere_on_the_path_counts_by_its_release(modules, tmp_path):
    """It has no __version__, and it must not be imported or read."""
    modules(mine="def score(X, y):\n    import lab_tools.scores")
    site = tmp_path / "libraries"
    (site / "lab_tools").mkdir(parents=True)
    (site / "lab_tools" / "__init__.py").write_text("raise SystemExit('not even Python")
    sys.path.append(str(site))
    methods = []
    for version in ("1.0", "1.1"):
        info = site / f"lab_tools-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: lab-tools\nVersion: {version}\n")
        code._release_in.cache_clear()
        os.utime(site, (0, float(version) * 1000))
        methods.append(build_method("fs", "mine", {"_target_": "mine.score"}))
        shutil.rmtree(info)
    assert methods[0].key != methods[1].key
    assert methods[0].user_modules == ["mine"]


def test_our_own_libraries_on_pythonpath_change_nothing():
    script = (
        "from fsbench.methods.method import build_method; from fsbench.methods.sections import builtin\n"
        "method = build_method('fs', 'mrmr', builtin('fs', 'mrmr')); print(method.key, method.user_modules)"
    )
    # Without `site`, nothing is installed as far as Python knows.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], env=environment, text=True)
    assert printed == f"{build_method('fs', 'mrmr', builtin('fs', 'mrmr')).key} []\n"


def order_elsewhere(method):
    script = (
        "import pickle, sys\n"
        "print(pickle.load(sys.stdin.buffer).make(0).fit([[0, 1, 2], [5, 4, 3]], [0, 1]).order_)"
    )
    return subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(method)).strip()


def test_a_pickled_selector_needs_none_of_the_users_files(tmp_path, monkeypatch):
    package = tmp_path / "source" / "shipped_lab"
    package.mkdir(parents=True)
    (package / "weights.py").write_text("WEIGHTS = [1, 3, 2]\n")
    Path(package, "scores.py").write_text(
        "def score(X, y):\n    from .weights import WEIGHTS\n    return WEIGHTS\n"
    )
    monkeypatch.syspath_prepend(package.parent)
    method = build_method("fs", "mine", {"_target_": "shipped_lab.scores.score"})
    shutil.rmtree(package)
    assert order_elsewhere(method) == b"[1 2 0]"


def test_a_version_is_the_same_for_every_option_and_task():
    section = builtin("classifier", "forest")
    methods = [
        build_method("classifier", "forest", section),
        build_method("classifier", "forest", section | {"n_estimators": 5}),
        build_method("classifier", "forest", section, "regression"),
    ]
    assert (len({each.version for each in methods}), len({each.key for each in methods})) == (1, 3)


@pytest.mark.parametrize("name", ["genetic", "synergy", "entropy", "forest", "random"])
def test_the_seed_reaches_a_random_selector_unless_its_config_fixes_it(name):
    def seeds(section):
        parameters = build_method("fs", name, section).make(7).get_params()
        return np.unique(
            [value for key, value in parameters.items() if key.endswith("random_state")]
        ).tolist()

    assert seeds(builtin("fs", name)) == [7]
    assert seeds(builtin("fs", name) | {"random_state": 0}) == [0]
