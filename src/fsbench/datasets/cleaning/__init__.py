"""From a table as people keep it to a dataset."""
