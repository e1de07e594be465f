"""Fit the constants of `gp.forecast`, and print them: ``python -m benchmarks.fit_forecast``. It takes two minutes."""

import contextlib

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from gplib import survey
from gplib.analysis.forecast import Constants, NoForecast, Trend, trend_of
from gplib.analysis.growth import history_of

RUNS = 16
SEED = 1
MAIN_SPAN = (30, 100)  # from one generation to another
SPANS = (MAIN_SPAN, (15, 60), (25, 100), (25, 50), (50, 100), (80, 100))
GROUPS = (1, 4, RUNS)  # the interval must also suit studies of few runs
MOST_GROUPS = 4  # from one setting
COVERAGE = 0.95
SMOOTHING = 0.05  # rounds off the corner of the absolute error

type Case = tuple[Trend, float]  # with the size that came about


def cases(histories: list[pd.DataFrame], span: tuple[int, int], runs: int) -> list[Case]:
    """The forecasts over this span for groups of so many runs, but for those that decline or end early."""
    now, then = span
    found = []
    for history in histories:
        for _, group in history[history.run < MOST_GROUPS * runs].groupby(history.run // runs):
            outcome = group.mean_size[group.generation == then]
            if len(outcome) == runs:
                with contextlib.suppress(NoForecast):
                    seen = group[group.generation <= now]
                    found.append((trend_of(seen, history_of(seen), then), outcome.mean()))
    return found


def misses(constants: Constants, some: list[Case]) -> tuple[np.ndarray, np.ndarray]:
    """Each forecast's error and its interval's half-width, in the logarithm of size."""
    forecasts = np.array([trend.expected(constants) for trend, _ in some])
    actual = np.array([size for _, size in some])
    return np.abs(np.log(forecasts[:, 0] / actual)), np.log(forecasts[:, 2] / forecasts[:, 0])


def fit_speed(some: list[Case]) -> Constants:
    """The constants of least absolute error."""
    usual_spread = float(np.median([trend.spread for trend, _ in some]))

    def loss(values: np.ndarray) -> float:
        errors, _ = misses(Constants(*values, usual_spread, 1, 1), some)
        return np.sqrt(errors**2 + SMOOTHING).sum()

    return Constants(*minimize(loss, [1, 1, 0]).x, usual_spread, 1, 1)


def fit_interval(constants: Constants, groups: list[list[Case]]) -> Constants:
    """The widths that best mark the 95th percentile of the errors, with equal weight for each group of cases."""

    def with_widths(values: np.ndarray) -> Constants:
        return constants._replace(error_of_law=abs(values[0]), error_of_run=abs(values[1]))

    def loss(values: np.ndarray) -> float:
        total = 0.0
        for some in groups:
            errors, widths = misses(with_widths(values), some)
            excess = errors - widths
            total += np.maximum(COVERAGE * excess, (COVERAGE - 1) * excess).mean()
        return total

    return with_widths(minimize(loss, [1, 1], method="Nelder-Mead", tol=1e-3).x)


def main() -> None:
    histories = [survey.run(setting, RUNS, SEED).history for setting in survey.settings("fitting").itertuples()]
    groups = {(span, runs): cases(histories, span, runs) for span in SPANS for runs in GROUPS}
    constants = fit_interval(fit_speed(groups[MAIN_SPAN, RUNS]), list(groups.values()))
    print(Constants(*(round(float(value), 2) for value in constants)))
    for (span, runs), some in groups.items():
        errors, widths = misses(constants, some)
        print(f"{span}, {runs} runs, {len(some)} forecasts: {np.mean(errors <= np.log(1.5)):.0%} within 1.5,", end=" ")
        print(f"{np.mean(errors <= widths):.0%} covered")


if __name__ == "__main__":
    main()
