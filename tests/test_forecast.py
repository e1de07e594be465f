"""The forecast of size, the search for a limit, and the survey's settings."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gplib as gp
from gplib import survey
from gplib.analysis.forecast import FITTED, trend_of
from gplib.analysis.growth import history_of
from gplib.analysis.limits import acting_limit

PARITY = gp.Parity(5)


def quadratic(speeds=(0.5,), last=30):
    """Runs whose square root of size starts at 3, with a largest program four times the mean."""
    rows = [(run, age, (3 + speed * age) ** 2) for run, speed in enumerate(speeds) for age in range(last + 1)]
    history = pd.DataFrame(rows, columns=["run", "generation", "mean_size"])
    return history.assign(max_size=4 * history.mean_size)


def trend_in(source, generation):
    return trend_of(source, history_of(source), generation)


def limit_of(source):
    return acting_limit(source, history_of(source))


def test_a_forecast_worked_by_hand():
    trend = trend_in(quadratic(), 100)
    assert trend == pytest.approx((324, 0.5, 4, 1, 1, 30, 100))
    constants = FITTED._replace(scale=0.5, speed_power=1, spread_power=0.5, error_of_law=0.6, error_of_run=0.8)
    factor = np.exp(np.sqrt(0.7))
    assert trend.expected(constants) == pytest.approx((53**2, 53**2 / factor, 53**2 * factor, 1))


def test_runs_are_carried_on_one_by_one():
    trend = trend_in(quadratic([0, 1]), 100)
    now = (3**2 + 33**2) / 2
    then = (3**2 + 103**2) / 2
    assert trend.speed == pytest.approx((np.sqrt(then) - np.sqrt(now)) / 70)
    assert 1 < trend.effective_runs < 1.02


@given(st.lists(st.floats(0.1, 2), min_size=1, max_size=4), st.integers(31, 119))
def test_a_later_forecast_is_larger_and_less_sure(speeds, generation):
    history = quadratic(speeds)
    sooner = gp.forecast(history, generation)
    later = gp.forecast(history, generation + 1)
    assert sooner.low < sooner.mean < later.mean < later.high
    assert sooner.high / sooner.mean < later.high / later.mean


def test_more_runs_narrow_the_interval():
    one = gp.forecast(quadratic([0.5]))
    ten = gp.forecast(quadratic([0.5] * 10))
    assert ten.mean == pytest.approx(one.mean)
    assert one.low < ten.low and ten.high < one.high and ten.runs == 10


def test_a_study_and_its_tables_give_one_forecast(tmp_path):
    study = gp.run(PARITY, gp.Evolution(100, 30, max_size=None), runs=4, individuals=True)
    study.save(tmp_path / "mine.study")
    saved = study.history.sample(frac=1, random_state=1).rename(columns=str.upper).to_csv(index=False)
    for source in study.history, study.individuals, gp.load(tmp_path / "mine.study"), pd.read_csv(io.StringIO(saved)):
        assert gp.forecast(source) == pytest.approx(gp.forecast(study))


def test_a_sparse_history_of_mean_sizes_is_enough():
    plain = quadratic()[["generation", "mean_size"]]
    assert gp.forecast(plain[::5]) == pytest.approx(gp.forecast(plain))


@pytest.mark.parametrize(
    ("history", "generation", "reason"),
    [
        (quadratic(last=14), 30, "needs 15 generations"),
        (quadratic()[::30], 100, "3 rows in their second half"),
        (quadratic(last=40)[38:], 80, "second half of the runs, from generation 20, but the history starts at 38"),
        (quadratic().eval("generation = generation + 500"), 600, "count their generations from 0"),
        (quadratic(), 30, "already reaches generation 30"),
        (quadratic(), 121, "only to generation 120"),
        (quadratic([0.5, 0.5])[:-1], 100, "do not all have the same generations"),
        (quadratic([0, 0]), 100, "nothing has clearly started"),
        (quadratic([-0.05]), 100, "nothing has clearly started"),
        (quadratic().drop(columns="max_size").clip(upper=100), 100, "stopped growing"),
        (quadratic().assign(max_size=lambda table: table.mean_size), 100, "needs a population"),
    ],
)
def test_it_declines_with_the_reason(history, generation, reason):
    with pytest.raises(gp.NoForecast, match=reason):
        gp.forecast(history, generation)


@pytest.mark.parametrize(("limit", "words"), [({"max_size": 61}, "61 nodes"), ({"max_depth": 8}, "8 levels")])
def test_a_limit_is_seen_in_a_study_and_in_its_tables(limit, words):
    study = gp.run(PARITY, gp.Evolution(100, 30, **limit), runs=4, individuals=True)
    assert limit_of(study) == f"the limit of {words}"
    for table in study.history, study.individuals:
        with pytest.raises(gp.NoForecast, match=f"a limit of about {words} is acting"):
            gp.forecast(table)


def test_no_limit_is_seen_in_a_free_run():
    history = gp.run(PARITY, gp.Evolution(100, 30, max_size=None), runs=40).history
    assert [limit_of(run) for _, run in history.groupby("run")] == [""] * 40


def test_a_short_history_suggests_no_limit():
    history = gp.run(gp.Ant(), gp.Evolution(100, 8), runs=40).history
    assert [limit_of(run) for _, run in history.groupby("run")] == [""] * 40


def test_a_limit_is_seen_without_mean_depths_and_in_every_fifth_generation():
    history = quadratic().assign(max_depth=lambda table: (6 + table.generation).clip(upper=18))
    assert limit_of(history) == limit_of(history[::5]) == "a limit of about 18 levels"


def test_a_size_at_which_several_runs_stop_is_a_limit():
    history = gp.run(gp.Parity(7), gp.Evolution(200, 30, max_size=400), runs=10).history
    with pytest.raises(gp.NoForecast, match="a limit of about 399 nodes is acting"):
        gp.forecast(history)

    touched = quadratic([0.5] * 10)
    is_touch = touched.generation == 28 + touched.run
    touched.loc[is_touch, "max_size"] = 2000
    with pytest.raises(gp.NoForecast, match="a limit of about 2,000 nodes will act"):
        gp.forecast(touched)
    assert gp.forecast(touched.query("run != 2")).mean > 1500  # two runs may agree by chance

    small = quadratic([0.05] * 10).assign(max_size=lambda table: 2 * table.mean_size)
    small.loc[is_touch, "max_size"] = 47
    assert gp.forecast(small).high > 47


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"penalty": gp.LinearPenalty(0.001)}, "a penalty"),
        ({"selection": gp.LexicographicTournament(7)}, "a selection that prefers small programs"),
        ({"selection": gp.DoubleTournament()}, "a selection that prefers small programs"),
        ({"variation": [gp.SubtreeCrossover(), gp.Equalisation(200)]}, "equalisation"),
    ],
)
def test_it_declines_a_study_that_works_against_size(setting, words, tmp_path):
    study = gp.run(gp.Parity(7), gp.Evolution(100, 20, **setting), runs=2)
    study.save(tmp_path / "mine.study")
    for source in study, gp.load(tmp_path / "mine.study"):
        with pytest.raises(gp.NoForecast, match=f"{words} is acting"):
            gp.forecast(source, 60)


def test_a_history_without_sizes_is_told_what_to_call_them():
    with pytest.raises(ValueError, match=r"\['mean_size'\] in a history"):
        gp.forecast(quadratic().rename(columns={"mean_size": "avg"}))


def test_a_limit_that_is_still_ahead():
    def study(limit):
        return gp.run(PARITY, gp.Evolution(100, 30, max_size=limit), runs=4)

    free = gp.forecast(study(None))
    assert not limit_of(study(int(free.mean)))
    with pytest.raises(gp.NoForecast, match="nodes will act before generation 100"):
        gp.forecast(study(int(free.mean)))
    assert gp.forecast(study(int(2 * free.mean))).high == int(2 * free.mean) < free.high


@pytest.mark.parametrize("setting", [0, survey.settings()])
def test_the_survey_runs_one_row(setting):
    with pytest.raises(ValueError, match="one row of survey"):
        survey.run(setting, runs=1, seed=1)


def test_no_setting_that_judges_the_forecast_was_fitted_to():
    settings = pd.concat(map(survey.settings, survey.PARTS))
    assert not settings.duplicated().any()
    assert len(set(survey.settings("test").problem) - set(survey.settings("fitting").problem)) == 2


def test_a_history_shows_a_penalty():
    search = gp.Evolution(100, 30, max_size=None, penalty=gp.LinearPenalty(0.001))
    with pytest.raises(gp.NoForecast, match="a penalty is acting"):
        gp.forecast(gp.run(PARITY, search, runs=4).history)
