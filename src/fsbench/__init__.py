"""Which feature selector, and how many features? Answered with evidence."""
