"""Loading the scientific stack without the garbage collector's help."""

import gc
from importlib import import_module
from types import ModuleType


def import_and_freeze_gc(name: str) -> ModuleType:
    """Libraries make a million objects that never become garbage. Left to itself, the collector walks them
    again and again: while importing, in the middle of timed fits, and at exit."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
