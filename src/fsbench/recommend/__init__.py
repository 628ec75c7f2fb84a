"""From one table to a selector, a size, the columns and an estimate that the search never saw."""

from .api import recommend
from .result import Recommendation

__all__ = ["Recommendation", "recommend"]
