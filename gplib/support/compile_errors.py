"""Cut Numba's pages of errors down to the cause and the reader's line."""

import linecache
import os
import re
from types import CodeType

from .shipping import is_library_file

LONGEST_CAUSE = 200  # characters

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'(?:File "|Raised from )(.+?)(?:", line | \()(\d+)')
_PREAMBLE = re.compile(r"Failed in \w+ mode pipeline.*")
_LITERAL = re.compile(r"Literal\[(\w+)\]\(.*?\)")

# Reports whose first line would tell a reader nothing, each with plainer words. They are matched from the start.
_PLAINER = {
    r"(?s)No implementation of function.*?>>> ([^\n]+)": r"Numba has no \1",
    r"(?s)- Resolution failure.*?BoundFunction\([^\n]*?(\w+)'?\)? for ": r"\1 cannot take such arguments",
    r"Cannot unify (.+) and (.+) for '": r"a value may be \1 or \2, and must have one type",
    r"Can't unify return type .*?: ([^\n]+)": r"its result must have one type, but has several: \1",
    r".*OverloadSelector.*NumPyRandomGenerator": "it names a generator of its own, and not the one that it is given",
}


def _cause(report: str) -> str:
    report = _LITERAL.sub(r"\1", _PREAMBLE.sub("", report)).strip()
    for pattern, words in _PLAINER.items():
        if found := re.match(pattern, report):
            return found.expand(words)[:LONGEST_CAUSE]
    return report.partition("\n")[0][:LONGEST_CAUSE]


def _place(report: str, code: CodeType) -> tuple[str, int]:
    """The innermost of the reader's lines, which is the first that the report names."""
    for name, line in _PLACE.findall(report):
        file = name if name.startswith("<") else os.path.abspath(name)  # Numba shortens paths
        if not is_library_file(file):
            return file, int(line)
    return code.co_filename, code.co_firstlineno


def explained(error: Exception, code: CodeType) -> str:
    """Why the function with this code cannot be compiled, and where."""
    report = _COLOUR.sub("", str(error))
    file, line = _place(report, code)
    lines = [f"{code.co_name} cannot be compiled: {_cause(report)}", f'  File "{file}", line {line}']
    if text := linecache.getline(file, line).strip():
        lines.append(f"    {text}")
    return "\n".join(lines)
