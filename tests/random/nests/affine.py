"""Affine expressions over counters and sizes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

# The least and the greatest value of each variable.
Ranges = Mapping[str, tuple[int, int]]


@dataclass(frozen=True)
class Affine:
    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    def __add__(self, other: Affine | int) -> Affine:
        other = affine(other)
        factors = dict(self.terms)
        for name, factor in other.terms:
            factors[name] = factors.get(name, 0) + factor
        return Affine(tuple(term for term in factors.items() if term[1]), self.constant + other.constant)

    def __mul__(self, scale: int) -> Affine:
        return Affine(tuple((name, factor * scale) for name, factor in self.terms if scale), self.constant * scale)

    def __sub__(self, other: Affine | int) -> Affine:
        return self + other * -1

    def greatest(self, ranges: Ranges) -> int:
        return self.constant + sum(factor * ranges[name][factor > 0] for name, factor in self.terms)

    def least(self, ranges: Ranges) -> int:
        return -(self * -1).greatest(ranges)

    def split(self) -> tuple[Affine, Affine]:
        """Two expressions with no minus sign, whose difference is this one."""
        added = Affine(tuple(term for term in self.terms if term[1] > 0), max(self.constant, 0))
        return added, added - self

    def operand(self) -> str:
        """The text, fit to stand beside a multiplication."""
        text = str(self)
        return text if text.isalnum() else f"({text})"

    def __str__(self) -> str:
        added, subtracted = self.split()
        return " - ".join([" + ".join(added._words()) or "0", *subtracted._words()])

    def _words(self) -> list[str]:
        words = [name if factor == 1 else f"{factor} * {name}" for name, factor in self.terms]
        return words + [str(self.constant)] if self.constant else words


ZERO = Affine()


def variable(name: str) -> Affine:
    return Affine(((name, 1),))


def affine(value: Affine | int) -> Affine:
    return Affine((), value) if isinstance(value, int) else value
