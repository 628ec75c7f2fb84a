import shutil
import subprocess
import sys

from fsbench.methods import build_selector, builtin


def test_a_packed_selector_needs_none_of_the_users_files(tmp_path, monkeypatch):
    package = tmp_path / "source" / "shipped_lab"
    package.mkdir(parents=True)
    (package / "weights.py").write_text("WEIGHTS = [1, 3, 2]\n")
    (package / "scores.py").write_text(
        "def score(X, y):\n    from .weights import WEIGHTS\n    return WEIGHTS\n"
    )
    monkeypatch.syspath_prepend(package.parent)
    packed = build_selector("mine", {"_target_": "shipped_lab.scores.score"}, 0).pickled
    shutil.rmtree(package)
    script = (
        "import sys; from fsbench.methods.shipping import unpack\n"
        "print(unpack(sys.stdin.buffer.read()).fit([[0, 1, 2], [1, 2, 3]], [0, 1]).order_)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=packed).strip() == b"[1 2 0]"


def test_built_in_selectors_are_fingerprinted_apart_and_not_shipped():
    mrmr, relieff = (build_selector(name, builtin("fs", name), 0).code for name in ("mrmr", "relieff"))
    assert mrmr.fingerprint != relieff.fingerprint
    assert mrmr.user_modules == {}
