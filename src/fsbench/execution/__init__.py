"""From cells to their folds' results.

``plan`` groups cells into tasks, ``tasks`` carries one out, and ``workers`` or ``cluster`` say where.
"""
