"""The fast machinery: trees grown level by level, neighbour search and array tricks.

Read this folder last. It takes its formulas from `textbook`, and `docs/engine.md` explains its
words. Trees and forests are grown by `grower.grow`, and a booster's rounds by `stack.Stack`.
"""
