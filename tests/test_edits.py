"""The code that runs is the code that the reader wrote, and nothing is stored under a key for other code."""

import dataclasses
import importlib
import inspect
import shutil
import sys
import textwrap
from pathlib import Path

import joblib
import numba
import numpy as np
import pytest
from helpers import python

import gplib as gp
from gplib.search import workers
from gplib.support import source
from gplib.support.jit import kernel

TINY = gp.Evolution(4, 1)
SYMBOLS = {"f": 2, "x": 0}

MY_MODULE = """
import functools, os, threading
import gplib as gp
import weights

W = 1
lock = threading.Lock()

def plain(tree):
    return W

def through_a_module(tree):
    return weights.W

def importing(tree):
    import weights
    return weights.W

@functools.cache
def remembered(size):
    return W

def through_a_cache(tree):
    return remembered(tree.size)

def locked(tree):
    with lock:
        return W

class Scorer:
    def __call__(self, tree):
        return W

an_object = Scorer()

def through_a_side_effect(tree):
    weights.copy_w()
    return weights.copied

def through_an_attribute(tree):
    weights.copied = W
    return weights.read_copy()

def evaluating(tree):
    return eval("W")

def environment(tree):
    return int(os.environ["MY_WEIGHT"]) * int(open("weight.txt").read())

def process(tree):
    return os.getpid()
"""
WEIGHTS = """
W = 1
copied = 0

def copy_w():
    global copied
    copied = W

def read_copy():
    return copied
"""


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """One for all tests, since a new sys.path means new workers."""
    return tmp_path_factory.mktemp("reader")


@pytest.fixture
def myfit(readers_folder, monkeypatch):
    """A reader's module, and one that it imports."""
    (readers_folder / "myfit.py").write_text(MY_MODULE)
    (readers_folder / "weights.py").write_text(WEIGHTS)
    monkeypatch.syspath_prepend(readers_folder)
    yield importlib.import_module("myfit")
    del sys.modules["myfit"], sys.modules["weights"]


def fitnesses(function, **options):
    return set(gp.run(gp.Problem(SYMBOLS, function), TINY, 4, workers=2, **options).history.best_fitness)


@pytest.mark.filterwarnings("error:this study runs on one core")
@pytest.mark.parametrize(
    "name", ["plain", "through_a_module", "through_a_side_effect", "through_an_attribute", "an_object"]
)
def test_workers_see_an_assignment_in_the_readers_module(myfit, name):
    assert fitnesses(getattr(myfit, name)) == {1}
    myfit.W = myfit.weights.W = 5
    assert fitnesses(getattr(myfit, name)) == {5}


@pytest.mark.parametrize(
    "name, reason",
    [("importing", "imports"), ("through_a_cache", "remembered has a"), ("locked", "lock"), ("evaluating", "eval")],
)
def test_code_that_a_worker_would_get_wrong_runs_here(myfit, name, reason):
    myfit.W = myfit.weights.W = 5
    with pytest.warns(UserWarning, match=f"one core, because .*{reason}"):
        assert fitnesses(getattr(myfit, name)) == {5}


def test_workers_follow_the_folder_and_the_environment(myfit, tmp_path, monkeypatch):
    for folder, variable, text in ("a", "1", "2"), ("a", "3", "2"), ("b", "3", "5"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "weight.txt").write_text(text)
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setenv("MY_WEIGHT", variable)
        assert fitnesses(myfit.environment) == {int(variable) * int(text)}


def test_workers_see_a_reload(myfit):
    assert fitnesses(myfit.plain) == {1}
    file = Path(myfit.__file__)
    file.write_text(file.read_text().replace("W = 1", "W = 777"))
    assert fitnesses(importlib.reload(myfit).plain) == {777}


def test_a_readers_module_still_runs_on_the_workers(myfit):
    assert myfit.process(None) not in fitnesses(myfit.process)


def test_threads_leave_the_readers_classes_alone(myfit):
    with joblib.parallel_config(backend="threading"):
        assert fitnesses(myfit.an_object) == {1}
    myfit.W = 5
    assert myfit.an_object(None) == 5


def penalty_paid():
    search = gp.Evolution(4, 1, penalty=gp.LinearPenalty(1), initial=gp.UniformTrees(3), variation=[])
    final = gp.run(gp.Ant(), search, 4, workers=2).final
    return set(final.best_fitness - final.best_penalised)


@pytest.mark.parametrize("method", ["amounts", "apply"], ids=["its own", "inherited"])
def test_a_replaced_method_is_the_readers_own_code(method, monkeypatch):
    assert penalty_paid() == {3}
    with monkeypatch.context() as patch:
        patch.setattr(gp.LinearPenalty, method, lambda self, run, brood: np.zeros(len(brood)))
        with pytest.warns(UserWarning, match="replaced"):
            assert penalty_paid() == {0}
    assert penalty_paid() == {3}


def test_a_patched_constant_is_refused(monkeypatch):
    monkeypatch.setattr("gplib.operators.variation.ATTEMPTS", 1)
    with pytest.raises(RuntimeError, match=r"variation was reloaded or patched: restart"):
        gp.run(gp.Ant(), TINY)


def test_problems_and_settings_are_frozen():
    required = {
        "depth": 3,
        "size": 3,
        "per_node": 0.1,
        "initial": gp.RandomTrees(),
        "trees": gp.Ant().parse("move"),
        "function": max,
        "X": [1],
        "y": [1],
        "symbols": SYMBOLS,
        "fitness": len,
        "options": [gp.SubtreeCrossover()],
    }
    classes = [getattr(gp, name) for name in gp.__all__]
    classes = [one for one in classes if dataclasses.is_dataclass(one) and source.is_in_engine(one)]
    assert len(classes) > 35
    for one in set(classes) - {gp.Tree, gp.Study}:
        parameters = inspect.signature(one).parameters
        made = one(**{name: required[name] for name, it in parameters.items() if it.default is it.empty})
        for name in ("maximise", "rate", "attempt", "anything"):
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(made, name, True)
    for array in gp.Ant().grid, gp.Maze().grid, gp.Sextic().X, gp.Sextic().y:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = array[1]


def test_a_readers_kernel_is_never_taken_from_the_cache():
    results = []
    for answer in (1, 2):
        namespace = {"__name__": "__main__"}
        exec(f"def mine():\n    return {answer}", namespace)
        results.append(kernel(namespace["mine"])())
    assert results == [1, 2]


def test_an_untested_numba_compiles_without_the_disk(tmp_path):
    code = "import numba; numba.__version__ = '{}'; import gplib as gp; print(gp.Ant().parse('move').depth)"
    for version, is_stored in ("0.99.0", False), (numba.__version__, True):
        assert python(code.format(version), GPLIB_CACHE=str(tmp_path)) == "1"
        assert any(tmp_path.iterdir()) == is_stored


def test_a_worker_with_another_engine_says_what_differs():
    with pytest.raises(RuntimeError, match=r"differs from this process in NumPy \(.*, not 0\)"):
        workers._work(source.FINGERPRINT | {"NumPy": "0"}, None, 0, 0)
    assert source.FINGERPRINT["Python"].count(".") == 1  # 3.15.2 may work beside 3.15.1


@pytest.fixture
def copy(tmp_path):
    """A copy of gplib that a test may edit. A new interpreter in its parent folder imports it."""
    return shutil.copytree(Path(gp.__file__).parent, tmp_path / "gplib", ignore=shutil.ignore_patterns("__pycache__"))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_only_the_engine_is_in_the_key(copy):
    def key():
        return python("from gplib.support import store; print(store.path_for(1).name)", copy.parent)

    before = key()
    edit(copy / "report/style.py", "#0072B2", "#0072B3")
    rng = copy / "support/rng.py"
    rng.write_bytes(rng.read_bytes().replace(b"\n", b"\r\n"))
    (copy / "support/.ipynb_checkpoints").mkdir()
    shutil.copy(rng, copy / "support/.ipynb_checkpoints/rng-checkpoint.py")
    assert key() == before
    edit(copy / "problems/maze/robot.py", "STATEMENTS = 3000", "STATEMENTS = 3001")
    assert key() != before


def test_an_edit_reaches_the_compiled_code_of_other_files(copy):
    code = "from gplib.support.rng import *; from gplib.trees.random import *; from gplib import *\n"
    code += "from gplib.trees.forest import *; from gplib.trees.paths import *; from gplib.trees.planting import *\n"
    code += "forest, brood = Ant().planted(Ant().parse('prog2(move, ' * 99 + 'move' + ')' * 99))\n"
    code += "print(random_point(forest, new_rng(1), int(brood['donor'][0]), False)[0])"
    cache = {"GPLIB_CACHE": str(copy.parent / "cache")}
    cold = python(code, copy.parent, **cache)
    assert python(code, copy.parent, **cache) == cold
    edit(copy / "support/rng.py", "2.0**-FRACTION_BITS", "0.5 * 2.0**-FRACTION_BITS")
    assert int(python(code, copy.parent, **cache)) == int(cold) // 2


@pytest.mark.parametrize(
    "then",
    [
        "pass",
        "importlib.reload(sys.modules['gplib.operators.size_fair']); file.write_text(text)",
        "importlib.reload(sys.modules['gplib.support.source'])",
    ],
    ids=["edited", "reloaded and reverted", "with the guard itself reloaded"],
)
def test_an_edit_in_a_live_process_asks_for_a_restart(copy, then):
    code = f"""
        import importlib, pathlib, sys
        import gplib as gp
        ant = gp.Ant()
        file = pathlib.Path("gplib/operators/size_fair.py")
        text = file.read_text()
        file.write_text(text.replace("1 + 2 * removed", "1 + 20 * removed"))
        {then}
        gp.run(ant, gp.Evolution(9, 1, variation=gp.SizeFairCrossover()), cache=False)
    """
    cache = copy.parent / "cache"
    done = python(textwrap.dedent(code), copy.parent, check=False, GPLIB_CACHE=str(cache))
    assert "RuntimeError" in done.stderr and "restart Python" in done.stderr
    assert not cache.exists()


def test_reading_the_help_is_no_edit():
    """Python writes a dataclass's docstring only when it is first read."""
    code = """
        import pydoc
        from gplib.support import source
        for owner in source._classes_as_loaded:
            pydoc.render_doc(owner)
        print(source.has_replaced_method())
    """
    assert python(textwrap.dedent(code)) == "False"
