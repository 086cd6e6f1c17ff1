"""Checks that results pass before they are published."""
