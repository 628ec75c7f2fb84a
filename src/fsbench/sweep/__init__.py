"""Cells → shared tasks → workers → one record per cell."""
