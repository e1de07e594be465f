"""Follow DEAP's individuals from one generation to the next, by a note that their clones inherit.

DEAP makes a child by deep-copying its parent, changing the copy and then clearing its fitness. The note is copied
too, so it names the parent. It also reports each copy, so that we learn of children that never reach the recorder.
"""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

ORIGINAL = -1  # in place of a clone's number


class Fitness(Protocol):
    """What we use of a DEAP fitness. Clearing or setting it replaces the tuple ``wvalues``; copying it does not."""

    values: tuple[float, ...]
    weights: tuple[float, ...]
    wvalues: tuple[float, ...]


class Clone(NamedTuple):
    """One deep copy: the row that it descends from, the clone that it was copied from, and its fitness as it was."""

    row: int
    source: int
    fitness: Fitness
    first_values: tuple[float, ...]

    @property
    def is_child(self) -> bool:
        """Whether it was cleared or evaluated. A copy for a hall of fame, or a limit's spare copy, is neither."""
        return self.fitness.wvalues is not self.first_values


@dataclass
class Litter:
    """The clones that have been made of one recorded generation, and which of them a recorder has seen since."""

    clones: list[Clone] = field(default_factory=list)
    seen: set[int] = field(default_factory=set)
    missing: dict[int, int] = field(default_factory=dict)
    is_open: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Litter, ()  # an individual that is sent to a worker must not take every clone with it

    def see(self, number: int) -> None:
        """Account for a clone, and for the clones that were stages on the way to it."""
        while 0 <= number < len(self.clones) and number not in self.seen:
            self.seen.add(number)
            self.missing.pop(number, None)
            number = self.clones[number].source

    def unseen_children(self) -> dict[int, int]:
        """The parent's row for each child that no recorder has seen, under the child's number."""
        numbered = enumerate(self.clones)
        return {number: clone.row for number, clone in numbered if number not in self.seen and clone.is_child}

    def close(self) -> dict[int, int]:
        """Stop counting clones, and return the unseen children.

        The result still shrinks if an emigrant's child turns up later, at the recorder of another island.
        """
        self.is_open = False
        self.missing = self.unseen_children()
        if not self.missing:
            self.clones.clear()  # old notes may outlive their generation, and must not keep it alive
        return self.missing


@dataclass(slots=True)
class Note:
    """What a recorder leaves on an individual: at which of its calls it saw it, and in which row."""

    call: int
    row: int
    fitness: Fitness
    litter: Litter
    clone: int = ORIGINAL

    def __deepcopy__(self, memo: dict[int, Any]) -> Note:
        if not self.litter.is_open:
            return self
        fitness = copy.deepcopy(self.fitness, memo)  # through the memo, this is the new individual's own fitness
        clones = self.litter.clones
        clones.append(Clone(self.row, self.clone, fitness, fitness.wvalues))
        return Note(self.call, self.row, fitness, self.litter, len(clones) - 1)


def notes_on(individual: object) -> dict[str, Note]:
    """An individual's notes, under the name of each recorder that has seen it or an ancestor."""
    return getattr(individual, "gplib_notes", {})


def see(individual: object) -> None:
    """Tell every recorder that has a note on this individual that it was not discarded."""
    for note in notes_on(individual).values():
        note.litter.see(note.clone)


def leave_note(individual: Any, recorder: str, note: Note) -> None:
    """Replace one recorder's note. Those of others stay, since one individual may live on two islands."""
    individual.gplib_notes = notes_on(individual) | {recorder: note}
