"""Compiled code, and the threads and memory it may use. Nothing here knows about estimators."""
