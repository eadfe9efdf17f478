"""Random arithmetic and conditions that are defined for all operands.

Real results mostly stay as small as their operands, because infinities and NaNs would hide a wrong order.
"""

from __future__ import annotations

from collections.abc import Sequence

from .affine import Affine
from .builder import Builder
from .tree import Element, Value, formula

REAL_UNARY = [
    "{0}", "{0}", "alpha * {0}", "0.5# - {0}", "fabs#({0})", "sqrt#(fabs#({0}))", "fmin#({0}, 0.25#)",
    "MERGE({0}, 0.0#, {0} > 0)", "{0} / 3",
]
# Each function of libm with a test under which it neither fails nor overflows.
GUARDED_CALLS = {
    "log#({0})": "{0} > 0",
    "log10#({0})": "{0} > 0.1#",
    "sqrt#({0})": "{0} >= 0",
    "asin#(2 * {0})": "fabs#({0}) <= 0.5#",
    "acosh#(3 * {0})": "{0} > 0.5#",
    "atanh#(2 * {0})": "fabs#({0}) < 0.5#",
    "exp#(900 * {0})": "fabs#({0}) < 0.05#",
    "pow#({0}, 0.3#)": "{0} > 0",
    "0.01# / {0}": "fabs#({0}) > 0.01#",
    "0.01# / ({0} * {0})": "{0} != 0",
}
TOTAL_FUNCTIONS = ["sin", "cos", "tanh", "atan", "erf", "sinh", "cosh", "exp"]
INTEGER_UNARY = ["{0}", "{0}", "3u * {0}", "~{0}", "{0} >> 2", "{0} / 3", "{0} % 7", "{0} + alpha", "{0} / alpha"]
REAL_BINARY = [
    "0.5# * ({0} + {1})", "0.6# * {0} - 0.3# * {1}", "alpha * {0} + 0.2# * {1}", "{0} / (1 + fabs#({1}))",
    "MIN({0}, {1}) + 0.01#", "fmin#(fabs#({0}), fabs#({1})) + 0.01#",
]
INTEGER_BINARY = [
    "{0} + {1}", "3u * {0} + {1}", "{0} - {1}", "{0} ^ {1}", "MAX({0}, {1}) + 1", "{0} + {0} / ({1} | 1)",
    "({0} + {1}) / 2",
]
# The unsigned factor keeps a product of narrow integers from being taken in int, where it could overflow.
REAL_PRODUCT, INTEGER_PRODUCT = "{0} * {1}", "1u * {0} * {1}"


class Values:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._random = builder.random
        self._element = builder.kernel.element
        self.real = self._element.is_real

    def unary(self, x: Value) -> Value:
        if self.real and self._builder.chance(0.04):
            call, test = self.guarded_call(x)
            return formula("MERGE({0}, 0.5#, {1})", call, test)
        return self._bracketed(self._random.choice(REAL_UNARY if self.real else INTEGER_UNARY), x)

    def guarded_call(self, x: Value) -> tuple[Value, Value]:
        """A function of a real that fails for some, and a test that keeps those from it."""
        call, test = self._random.choice(list(GUARDED_CALLS.items()))
        return formula(call, x), formula(test, x)

    def total_call(self, x: Value) -> Value:
        return formula(self._random.choice(TOTAL_FUNCTIONS) + "#({0})", x)

    def binary(self, x: Value, y: Value) -> Value:
        return self._bracketed(self._random.choice(REAL_BINARY if self.real else INTEGER_BINARY), x, y)

    def product(self, x: Value, y: Value) -> Value:
        return formula(REAL_PRODUCT if self.real else INTEGER_PRODUCT, x, y)

    def quotient(self, x: Value, y: Value) -> Value:
        return formula("{0} / (2 + fabs#({1}))" if self.real else "{0} / ({1} | 1)", x, y)

    def mean(self, terms: Sequence[Value]) -> Value:
        total = " + ".join(f"{{{at}}}" for at in range(len(terms)))
        if self.real:
            return formula(f"{1 / len(terms):.4f}# * ({total})", *terms)
        return formula(f"({total}) / {len(terms)}" if self._builder.chance(0.4) else total, *terms)

    def of_counters(self, index: Affine) -> Value:
        return formula(f"CELL({index})" + (" * 0.01#" if self.real else ""))

    def accumulate(self, total: Value, x: Value, y: Value) -> None:
        """Adds a statement that folds a function of x and y into the total."""
        kind = self._random.random()
        if kind < 0.65:
            self._builder.assign(total, self.product(x, y), self._random.choice(["+=", "+=", "-="]))
        elif kind < 0.8:
            difference = formula("({0} - {1})", x, y)
            self._builder.assign(total, self.product(difference, difference), "+=")
        elif kind < 0.9:
            self._builder.assign(total, formula("fabs#({0} - {1})" if self.real else "{0} ^ {1}", x, y), "+=")
        else:
            self._builder.assign(total, formula("MIN({0}, {1} + {2})", total, x, y))

    def data_condition(self, x: Value) -> Value:
        tests = ["{0} > 0", "{0} < 0.3#", "fabs#({0}) > 0.9#"] if self.real else ["{0} != 0", "{0} & 1", "{0} % 8 > 5"]
        return formula(self._random.choice(tests), x)

    def affine_condition(self, i: Affine, j: Affine) -> Value:
        if self._builder.chance(0.2):
            return f"MOD({i + j}, {self._random.choice([2, 3])}) == 0"
        offset = self._random.randint(0, 5)
        # With no minus sign on either side, the test means the same for unsigned counters.
        left, right = self._random.choice([i - j, i - j + offset, i * 2 - j, i + j - offset * 4, i - offset]).split()
        return f"{left} {self._random.choice(['<', '<=', '>', '>=', '!=', '!=', '=='])} {right}"

    def _bracketed(self, text: str, *operands: Value) -> Value:
        if text == "{0}":
            return operands[0]
        # The cast brings narrow integers back from int, so that no chain of operations overflows it.
        narrow = self._element in (Element.U8, Element.U16)
        return formula(f"CELL({text})" if narrow else f"({text})", *operands)
