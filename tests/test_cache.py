import os
import signal
import subprocess
import sys
import time

import joblib
import pandas as pd
import psutil
import pytest
from distributed import Client
from helpers import python

import gplib as gp
from gplib.analysis.outcome_means import outcome_means
from gplib.analysis.remembered import Code
from gplib.search.experiment import Experiment
from gplib.search.run import cache_paths
from gplib.support import source, store

SEARCH = gp.Evolution(30, 5)


@pytest.fixture
def performed(monkeypatch, tmp_path):
    """An empty cache, and the numbers of the runs that are really carried out."""
    gp.run(gp.Ant(), SEARCH, cache=False)  # compiles into the usual cache, so that this one holds runs only
    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path))
    numbers = []

    def watch(frame, event, argument):  # replacing the method would make it the reader's own code
        if event == "call" and frame.f_code is Experiment.perform.__code__:
            numbers.append(frame.f_locals["number"])

    sys.setprofile(watch)
    yield numbers
    sys.setprofile(None)


def history(runs=2, problem=None, search=SEARCH, **options):
    return gp.run(problem or gp.Ant(), search, runs, workers=1, **options).history


def test_finished_runs_are_reused(performed):
    first = history(2)
    pd.testing.assert_frame_equal(first, history(3).query("run < 2"))
    history(1, cache=False)
    assert performed == [0, 1, 2, 0]


def test_any_change_of_settings_or_data_misses(performed):
    history(1)
    history(1, seed=2)
    history(1, problem=gp.Ant(steps=599))
    history(1, search=gp.Evolution(30, 5, gp.LexicographicTournament()))
    history(1, individuals=True)
    for y, constants in ([1, 2], [1]), ([1, 3], [1]), ([1, 3], [2]):
        history(1, problem=gp.Regression([[1], [2]], y, constants=constants))
    assert len(performed) == 8


@pytest.mark.parametrize("extras", [{"individuals": True}, {"measures": gp.Champion()}])
def test_a_run_that_recorded_more_serves_a_plain_one(performed, extras):
    history(1, **extras)
    plain = gp.run(gp.Ant(), SEARCH)
    assert performed == [0]
    fresh = gp.run(gp.Ant(), SEARCH, cache=False)
    pd.testing.assert_frame_equal(plain.history, fresh.history, check_exact=True)
    assert plain.best == fresh.best and plain.recorded is None


def test_held_out_scores_are_never_lost_to_a_shared_run(performed):
    problem = gp.Regression([[1], [2]], [1, 2], test=([[3]], [3]))
    history(1, problem, individuals=True)
    assert "test_fitness" in history(1, problem)


@pytest.mark.parametrize("penalty", [None, gp.LinearPenalty(0.01)])
def test_individuals_come_back_exactly(penalty):
    search = gp.Evolution(30, 5, penalty=penalty)
    gp.run(gp.Sextic(), search, individuals=True)
    stored = gp.run(gp.Sextic(), search, individuals=True).individuals
    assert stored.equals(gp.run(gp.Sextic(), search, individuals=True, cache=False).individuals)
    assert stored.cost.equals(stored.fitness) == (penalty is None)


def test_large_samples_are_kept_under_all_their_settings(tmp_path, monkeypatch):
    usual = {"problem": gp.Ant(), "size": 101, "n": 1000}
    changes = [{}, {"problem": gp.Ant(steps=99)}, {"size": 103}, {"n": 1001}, {"seed": 2}, {"uniform": False}]
    changes.append({"keep": (10, 89)})
    fresh = [gp.sample_programs(**usual | change, cache=False) for change in changes]
    every_ant = gp.enumerate_programs(gp.Ant(), 8, cache=False)

    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path))
    written = []
    for _ in range(2):
        for change, table in zip(changes, fresh):
            assert gp.sample_programs(**usual | change).equals(table)
        assert gp.enumerate_programs(gp.Ant(), 8).equals(every_ant)
        written.append({path: path.stat().st_ino for path in tmp_path.iterdir()})
    assert written[0] == written[1] and len(written[0]) == len(changes) + 1


def test_viability_is_kept_under_all_its_settings(tmp_path, monkeypatch):
    first, second = gp.sample_programs(gp.Ant(), 301, 2, keep=(0, 89)).tree
    usual = {"problem": gp.Ant(), "tree": first}
    changes = [{}, {"problem": gp.Ant(steps=9)}, {"tree": second}, {"points": range(1, 301)}]
    fresh = [gp.viability(**usual | change, cache=False) for change in changes]

    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path))
    written = []
    for _ in range(2):
        for change, table in zip(changes, fresh):
            assert gp.viability(**usual | change).equals(table)
        written.append({path: path.stat().st_ino for path in tmp_path.iterdir()})
    assert written[0] == written[1] and len(written[0]) == len(changes)


def test_outcome_means_are_kept_under_all_their_settings(tmp_path, monkeypatch):
    sextic = gp.Sextic()
    first, second, third = map(sextic.parse, ["mul(x, add(x, 0.5))", "mul(x, add(x, 0.25))", "mul(x, sub(x, 0.5))"])
    usual = {"problem": sextic, "trees": [first], "mutation": gp.FairMutation(), "n": 50}
    changes = [{}, {"trees": [second]}, {"trees": [third]}, {"mutation": None}, {"mutation": gp.PointMutation()}]
    changes += [{"n": 51}, {"seeds": [2]}, {"neutral": 0.5}, {"problem": gp.Sextic(seed=2)}]
    fresh = [outcome_means(**usual | change, cache=False) for change in changes]

    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path))
    written = []
    for _ in range(2):
        for change, table in zip(changes, fresh):
            assert outcome_means(**usual | change).equals(table)
        written.append({path: path.stat().st_ino for path in tmp_path.iterdir()})
    assert written[0] == written[1] and len(written[0]) == len(changes)


def test_a_map_of_large_shapes_is_kept_under_its_sizes_and_arities(tmp_path, monkeypatch):
    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path))
    requests = [([1001], [2]), ([1003], [2]), ([1001], [1, 2]), ([11], [2])]
    fresh = [gp.shape_map(*request) for request in requests]
    assert len({table["mean"].item() for table in fresh}) == 4
    written = {path: path.stat().st_ino for path in tmp_path.iterdir()}
    assert all(gp.shape_map(*request).equals(table) for request, table in zip(requests, fresh))
    assert len(written) == 3 and written == {path: path.stat().st_ino for path in tmp_path.iterdir()}


def test_an_analysis_is_done_again_after_an_edit_to_any_of_its_code(tmp_path, monkeypatch):
    def result(own_text, used_text, answer):
        (tmp_path / "own.py").write_text(own_text)
        (tmp_path / "used.py").write_text(used_text)
        code = Code(tmp_path / "own.py", Code(tmp_path / "used.py"))
        return code.remembered(lambda: answer, ())

    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path / "cache"))
    assert [result("a", "b", 1), result("a", "b", 2), result("A", "b", 3), result("a", "B", 4)] == [1, 1, 3, 4]


def test_runs_with_foreign_code_are_never_cached(performed):
    class Mine(gp.Tournament):
        pass

    searches = [
        gp.Evolution(9, 1, Mine()),
        gp.Evolution(9, 1, lambda p, n, rng: [0] * n),
        gp.Evolution(9, 1, variation=gp.Mutation(lambda tree, rng: tree)),
    ]
    for search in searches * 2:
        history(1, search=search)
    assert len(performed) == 6


@pytest.mark.parametrize(
    "damage", [lambda body: b"", lambda body: body[:100], lambda body: body[:-99] + bytes([body[-99] ^ 1]) + body[-98:]]
)
def test_damaged_entries_are_recomputed(performed, tmp_path, damage):
    first = history()
    for path in tmp_path.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    pd.testing.assert_frame_equal(first, history())
    assert performed == [0, 1, 0, 1]


def test_a_cache_that_cannot_be_written_costs_only_time(performed, tmp_path, monkeypatch):
    first = history()
    (tmp_path / "file").touch()  # even root cannot make a folder inside a file
    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path / "file" / "cache"))
    pd.testing.assert_frame_equal(first, history())


def test_the_cache_is_bounded_and_spares_other_files(performed, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LIMIT", 10_000)
    (tmp_path / "thesis.tex").write_text("x" * 20_000)
    history(20)
    assert 5000 < sum(path.stat().st_size for path in tmp_path.glob("*.gplib")) <= 10_000
    assert (tmp_path / "thesis.tex").exists()


def test_a_dependencys_version_is_part_of_the_key(performed, monkeypatch):
    history(1)
    monkeypatch.setitem(source.FINGERPRINT, "NumPy", "0")
    history(1)
    assert performed == [0, 0]


LONG = "import gplib as gp; print(gp.run(gp.Ant(), gp.Evolution(200, 30), 60, seed={}, workers=2).final.to_csv())"


def start_study(seed):
    """A study in a process group of its own, once it has stored a run."""
    experiment = Experiment(gp.Ant(), gp.Evolution(200, 30), seed, False, ())
    paths = list(cache_paths(experiment, 60).values())
    for path in paths:
        path.unlink(missing_ok=True)
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); " + LONG.format(seed)
    process = subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    while not any(path.exists() for path in paths):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process, paths


@pytest.fixture(scope="module")
def whole():
    return gp.run(gp.Ant(), gp.Evolution(200, 30), 60, seed=11, cache=False).final.to_csv().strip()


@pytest.mark.parametrize("how", ["interrupt", "kill all", "kill a worker"])
def test_a_stopped_study_goes_on_where_it_stopped(whole, how):
    process, paths = start_study(11)
    if how == "kill a worker":
        next(
            child for child in psutil.Process(process.pid).children() if "LokyProcess" in " ".join(child.cmdline())
        ).kill()
    else:
        os.killpg(process.pid, signal.SIGINT if how == "interrupt" else signal.SIGKILL)
    process.communicate(timeout=30)
    kept = {path: path.stat().st_ino for path in paths if path.exists()}
    assert process.returncode != 0 and 0 < len(kept) < 60
    assert python(LONG.format(11)) == whole
    assert kept == {path: path.stat().st_ino for path in kept}


def test_two_studies_share_one_cache(whole):
    process, _ = start_study(11)
    assert python(LONG.format(11)) == process.communicate()[0].strip() == whole


def test_a_dask_cluster_gives_the_same_tables_when_a_worker_dies(whole, tmp_path):
    class DiesOnce(gp.Tournament):
        def choose(self, run, n):
            if not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os._exit(1)
            return super().choose(run, n)

    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
        joblib.parallel_config(backend="dask"),
    ):
        study = gp.run(gp.Ant(), gp.Evolution(200, 30, DiesOnce()), 60, seed=11)
    assert (tmp_path / "died").exists() and study.final.to_csv().strip() == whole
