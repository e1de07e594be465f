"""Problems on which much of the literature compares methods: ``from gplib import standard``.

The regressions are scored by RMSE and have held-out cases, so their histories have ``test_fitness``. The three
formulas follow McDermott et al. (2012), as ECJ implements them. ECJ sums absolute errors, and has no RMSE. Each
problem draws its random points once, from its seed, and all runs then share them.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from .problems.regression import ARITHMETIC, Regression
from .problems.truth_table import TruthTable, all_cases
from .scoring.elementary import protected_log
from .support import checks

KOZA_FUNCTIONS = (*ARITHMETIC, "sin", "cos", "exp", "log")
KEIJZER_FUNCTIONS = ("add", "mul", "inv", "neg", "sqrt")
TEST_POINTS = 1000  # where the published problem has none

ADDRESS_BITS = 3
DATA_BITS = 2**ADDRESS_BITS

AIRFOIL_FILE = Path(__file__).parent / "problems" / "data" / "airfoil.txt"
AIRFOIL_INPUTS = ["frequency", "angle", "chord", "velocity", "thickness"]
TRAINING_SHARE = 0.7

type Cases = tuple[pd.DataFrame, np.ndarray]


def _generator(seed: int) -> np.random.Generator:
    checks.seed(seed)
    return np.random.default_rng(seed)


def multiplexer11() -> TruthTable:
    """The 11-multiplexer: give the data bit, ``d0`` to ``d7``, whose number the address ``a2 a1 a0`` spells in binary.

    The functions are ``and``, ``or``, ``not`` and ``if``. Fitness is the number of the 2,048 cases that are right.
    Those are all the cases there are, so none is held out.

    Returns
    -------
    TruthTable
        The problem.

    References
    ----------
    Koza (1992).

    Examples
    --------
    >>> from gplib import standard
    >>> problem = standard.multiplexer11()
    >>> problem.fitness(problem.parse("if(a0, d1, d0)"))
    1280.0
    """
    X = all_cases(ADDRESS_BITS + DATA_BITS)
    rows = np.arange(len(X))
    address = X[:, :ADDRESS_BITS] @ 2 ** np.arange(ADDRESS_BITS)
    names = [f"a{i}" for i in range(ADDRESS_BITS)] + [f"d{i}" for i in range(DATA_BITS)]
    return TruthTable(pd.DataFrame(X, columns=names), X[rows, ADDRESS_BITS + address], ["and", "or", "not", "if"])


def _nguyen7_cases(x: np.ndarray) -> Cases:
    log = np.vectorize(protected_log)  # the last bit of NumPy's depends on the processor
    return pd.DataFrame({"x": x}), log(x + 1) + log(x * x + 1)


def nguyen7(seed: int = 1) -> Regression:
    """Nguyen-7: fit ln(x + 1) + ln(x^2 + 1) on 20 random points from 0 to 2.

    The functions are ``add``, ``sub``, ``mul``, ``div``, ``sin``, ``cos``, ``exp`` and ``log``, with no constants.
    The published problem has no test set. Ours is 1,000 more random points from the same range.

    Parameters
    ----------
    seed
        Draws the points.

    Returns
    -------
    Regression
        The problem.

    References
    ----------
    Uy, Hoai, O'Neill, McKay and Galván-López (2011).

    Examples
    --------
    >>> from gplib import standard
    >>> problem = standard.nguyen7()
    >>> problem.test.fitness(problem.parse("log(mul(add(x, 1), add(mul(x, x), 1)))")) < 1e-15
    True
    """
    rng = _generator(seed)
    X, y = _nguyen7_cases(2 * rng.random(20))
    test = _nguyen7_cases(2 * rng.random(TEST_POINTS))
    return Regression(X, y, KOZA_FUNCTIONS, constants=[], error="rmse", test=test)


def _keijzer6_cases(last: int) -> Cases:
    x = np.arange(1, last + 1)
    return pd.DataFrame({"x": x}), np.cumsum(1 / x)


def keijzer6(seed: int = 1) -> Regression:
    """Keijzer-6: fit the harmonic number 1 + 1/2 + ... + 1/x for x from 1 to 50, and test it from 1 to 120.

    So the published test set includes the training points, and its other 70 ask for extrapolation. The functions are
    ``add``, ``mul``, ``inv``, ``neg`` and ``sqrt``, and constants are normal, with mean 0 and standard deviation 5.
    We depart in two ways: ``inv`` and ``sqrt`` are protected, as in any `Regression`, and leaves draw from 1,000 such
    constants, rounded to three decimals, where ECJ makes a new one each time.

    Parameters
    ----------
    seed
        Draws the constants.

    Returns
    -------
    Regression
        The problem.

    References
    ----------
    Keijzer (2003).

    Examples
    --------
    >>> from gplib import standard
    >>> problem = standard.keijzer6()
    >>> root = problem.parse("sqrt(x)")
    >>> round(problem.fitness(root), 2), round(problem.test.fitness(root), 2)
    (1.46, 3.39)
    """
    constants = _generator(seed).normal(0, 5, 1000).round(3)
    X, y = _keijzer6_cases(50)
    return Regression(X, y, KEIJZER_FUNCTIONS, constants, error="rmse", test=_keijzer6_cases(120))


def _pagie1_cases(points: np.ndarray) -> Cases:
    squares = points * points  # multiplications only: powers differ between processors
    fourth_powers = squares * squares
    terms = fourth_powers / (fourth_powers + 1)
    return pd.DataFrame(points, columns=["x", "y"]), terms[:, 0] + terms[:, 1]


def pagie1(seed: int = 1) -> Regression:
    """Pagie-1: fit 1 / (1 + x^-4) + 1 / (1 + y^-4) on a grid of 676 points, from -5 to 5 in steps of 0.4.

    The functions are those of `nguyen7`, with no constants. The published problem has no test set. Ours is 1,000
    random points from the same square.

    Parameters
    ----------
    seed
        Draws the test points.

    Returns
    -------
    Regression
        The problem.

    References
    ----------
    Pagie and Hogeweg (1997).

    Examples
    --------
    >>> from gplib import standard
    >>> problem = standard.pagie1()
    >>> problem.columns, len(problem.y)
    (('x', 'y'), 676)
    """
    steps = np.arange(-50, 51, 4) / 10
    X, y = _pagie1_cases(np.array([(across, up) for across in steps for up in steps]))
    test = _pagie1_cases(10 * _generator(seed).random((TEST_POINTS, 2)) - 5)
    return Regression(X, y, KOZA_FUNCTIONS, constants=[], error="rmse", test=test)


def airfoil(seed: int = 1) -> Regression:
    """Predict the noise of an airfoil in a wind tunnel, in decibels, from NASA's 1,503 measurements.

    The inputs are not rescaled. They are ``frequency`` (Hz), ``angle`` of attack (degrees), ``chord`` (m), the air's
    ``velocity`` (m/s), and the displacement ``thickness`` of the boundary layer (m). The functions and constants are
    the defaults of `Regression`. A random 70% of the rows are for training, and the rest are held out. Each set-up
    of the tunnel was measured at many frequencies, so most held-out rows are new frequencies of a known set-up.

    Parameters
    ----------
    seed
        Splits the rows.

    Returns
    -------
    Regression
        The problem.

    References
    ----------
    Brooks, Pope and Marcolini (1989), from the UCI Machine Learning Repository, under the licence CC BY 4.0.

    Examples
    --------
    >>> from gplib import standard
    >>> problem = standard.airfoil()
    >>> len(problem.y), len(problem.test.y)
    (1052, 451)
    """
    table = _generator(seed).permutation(np.loadtxt(AIRFOIL_FILE))
    X = pd.DataFrame(table[:, :-1], columns=AIRFOIL_INPUTS)
    y = table[:, -1]
    cut = round(TRAINING_SHARE * len(table))
    return Regression(X[:cut], y[:cut], error="rmse", test=(X[cut:], y[cut:]))
