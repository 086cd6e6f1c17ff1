"""Matches events to a reference, and keeps what the encoder and the matcher make of each text."""
