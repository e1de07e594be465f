"""Turn a program into a SymPy expression."""

import operator
from collections.abc import Callable

import numpy as np
import sympy
from sympy.printing.latex import LatexPrinter

from ..support import checks
from ..trees.tree import Tree, check_tree

MAX_EXPORTED = 20_001  # nodes
SURELY_PRINTABLE = 50  # levels; SymPy's printer recurses, and may fail on deeper trees
OVERFLOWING_EXPONENT = 710  # exp of more than this is infinite in a run
LARGEST_INTEGER = 1e6  # larger whole constants stay floats

type Meanings = dict[tuple[str, int], Callable[..., sympy.Basic]]  # by name and arity


class pdiv(sympy.Function):
    """Division that gives 1 for a denominator of zero. A Piecewise would take minutes to build when nested."""

    @classmethod
    def eval(cls, numerator: sympy.Expr, denominator: sympy.Expr) -> sympy.Expr | None:
        """The quotient, or None to stay symbolic."""
        if not denominator.is_Number:
            return None
        return sympy.S.One if denominator.is_zero else numerator / denominator

    @staticmethod
    def _imp_(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
        """What ``sympy.lambdify`` calls."""
        is_zero = denominator == 0
        return np.where(is_zero, 1, numerator / np.where(is_zero, 1, denominator))

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        numerator, denominator = map(printer._print, self.args)
        fraction = rf"\frac{{{numerator}}}{{{denominator}}}"
        return rf"\left({fraction}\right)^{{{exp}}}" if exp else fraction


class plog(sympy.Function):
    """The logarithm of the absolute value, or 0 at zero."""

    @classmethod
    def eval(cls, value: sympy.Expr) -> sympy.Expr | None:
        """The logarithm, or None to stay symbolic."""
        if not value.is_Number:
            return None
        return sympy.S.Zero if value.is_zero else sympy.log(abs(value))

    @staticmethod
    def _imp_(value: np.ndarray) -> np.ndarray:
        """What ``sympy.lambdify`` calls."""
        return np.log(np.abs(np.where(value == 0, 1, value)))


def _abs(value: sympy.Expr) -> sympy.Expr:
    # SymPy is very slow to work out the sign of a large expression.
    return sympy.Abs(value, evaluate=value.is_Atom)


def _exp(value: sympy.Expr) -> sympy.Expr:
    overflows = value.is_Number and value.is_finite and value > OVERFLOWING_EXPONENT
    return sympy.oo if overflows else sympy.exp(value)


_ARITHMETIC: Meanings = {
    ("add", 2): sympy.Add,
    ("sub", 2): operator.sub,
    ("mul", 2): sympy.Mul,
    ("div", 2): pdiv,
    ("neg", 1): operator.neg,
    ("abs", 1): _abs,
    ("sqrt", 1): lambda value: sympy.sqrt(_abs(value)),
    ("log", 1): plog,
    ("exp", 1): _exp,
    ("sin", 1): lambda angle: sympy.nan if angle.is_infinite else sympy.sin(angle),
    ("cos", 1): lambda angle: sympy.nan if angle.is_infinite else sympy.cos(angle),
    ("inv", 1): lambda value: pdiv(1, value),
    ("tanh", 1): sympy.tanh,
}
_UNPROTECTED: Meanings = {
    ("div", 2): operator.truediv,
    ("inv", 1): lambda value: 1 / value,
    ("log", 1): lambda value: sympy.log(abs(value)),
}
_LOGIC: Meanings = {
    ("and", 2): sympy.And,
    ("nand", 2): sympy.Nand,
    ("or", 2): sympy.Or,
    ("nor", 2): sympy.Nor,
    ("xor", 2): sympy.Xor,
    ("not", 1): sympy.Not,
    ("if", 3): sympy.ITE,
}


def _meanings_for(tree: Tree, protected: bool) -> Meanings:
    """What the tree's problem means by its functions' names. A reader's own "div" or "and" could mean anything."""
    known = _ARITHMETIC | _LOGIC
    if not protected:
        known |= _UNPROTECTED
    return {(name, arity): meaning for (name, arity), meaning in known.items() if name in tree.symbols.built_in}


def _leaf(label: str | float) -> sympy.Basic:
    if isinstance(label, str):
        return sympy.Symbol(label)
    if label.is_integer() and abs(label) < LARGEST_INTEGER:
        return sympy.Integer(int(label))
    return sympy.Float(label)


def _call(name: str, arguments: tuple[sympy.Basic, ...], meanings: Meanings) -> sympy.Basic:
    function = meanings.get((name, len(arguments))) or sympy.Function(name.replace(" ", "_"))
    value = function(*arguments)
    is_constant = all(argument.is_Number for argument in arguments)
    if is_constant and not value.is_Rational:
        return value.evalf()  # an exact exp(exp(exp(4))) would take SymPy for ever to print or compare
    return value


def to_sympy(tree: Tree, protected: bool = True) -> sympy.Basic:
    """Turn a program into a formula that SymPy can print, simplify and differentiate.

    The formula is exact: it does not round or overflow as a run does. Only the built-in functions of a regression and
    of a truth table have a known meaning, and all others stay abstract. To give your own a meaning, pass SymPy's to
    `Tree.evaluate`.

    Parameters
    ----------
    tree
        A program of at most 20,001 nodes, and a few hundred levels.
    protected
        If true, division and logarithms become ``pdiv`` and ``plog``, which ``subs`` and ``lambdify`` evaluate as
        gplib does. If false, they become the ordinary ones, which simplify but differ at zero.

    Returns
    -------
    sympy.Basic
        An expression in the names of the program's leaves.

    See Also
    --------
    draw : Shows the program as a tree.

    Examples
    --------
    >>> tree = gp.Sextic().parse("div(add(x, x), sub(x, 1))")
    >>> gp.to_sympy(tree)
    pdiv(2*x, x - 1)
    >>> gp.to_sympy(tree, protected=False)
    2*x/(x - 1)
    """
    check_tree("tree", tree)
    checks.whole("the tree's size", tree.size, 1, MAX_EXPORTED)
    checks.flag("protected", protected)
    meanings = _meanings_for(tree, protected)

    def visit(label: str | float, *arguments: sympy.Basic) -> sympy.Basic:
        return _call(str(label), arguments, meanings) if arguments else _leaf(label)

    try:
        expression = tree.fold(visit)
        if tree.depth > SURELY_PRINTABLE:
            str(expression)  # fail now, and not when it is printed
    except RecursionError:
        raise ValueError(f"a tree of {tree.depth:,} levels is too deep for SymPy") from None
    return expression
