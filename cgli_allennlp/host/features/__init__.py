"""The patches that AllenNLP runs without.

The first line of each one's docstring starts with "Fault:", and says what is wrong in the toolkit, or with
"Ours:", and says what it does for this package alone.
"""
