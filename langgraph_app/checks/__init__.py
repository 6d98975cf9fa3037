"""The checks of an article: pure functions from text to findings. None calls a chat model.

`gate` lists and runs them, and `context` holds their inputs and results. `claims` compares
one sentence with its evidence. `markdown` and `manuscript` read edited text back.
"""
