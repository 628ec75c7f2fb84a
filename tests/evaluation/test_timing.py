from numba.core.compiler_lock import global_compiler_lock

from fsbench.evaluation.timing import fastest


def scripted(*passes):
    remaining = list(passes)
    return remaining, lambda: remaining.pop(0)


def test_long_work_is_measured_once():
    remaining, one_pass = scripted([0.5, 2.0], [0.1, 0.1])
    assert list(fastest(one_pass)) == [0.5, 2.0]
    assert len(remaining) == 1


def test_short_work_is_repeated_until_its_best_passes_agree():
    remaining, one_pass = scripted([0.004], [0.002], [0.001], [0.00101], [0.0001])
    assert list(fastest(one_pass)) == [0.001]
    assert len(remaining) == 1


def test_a_pass_that_compiled_is_thrown_away():
    passes = []

    def one_pass():
        if not passes:
            with global_compiler_lock:
                passes.append([0.0, 5.0])
        else:
            passes.append([0.5, 1.0])
        return passes[-1]

    assert list(fastest(one_pass)) == [0.5, 1.0]
