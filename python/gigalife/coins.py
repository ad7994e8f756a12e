"""Coins in a line: two players take turns to take the coin at either end, and the larger total wins.

Coins are integers, floats or Decimals. A float counts as the shortest decimal that reads back as it, so 0.1 + 0.2 ties
with 0.3. None and NaN may pad the end of a row. Totals are exact, and never floats.
"""

from ._coins import Outcome, grade, play, random, solve

__all__ = ["Outcome", "grade", "play", "random", "solve"]
