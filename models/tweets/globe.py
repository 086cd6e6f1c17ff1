"""Positions as points on a sphere, where distance has no seam at the date line."""

import numpy as np

EARTH_RADIUS_KM = 6371.0


def unit_vectors(positions: np.ndarray) -> np.ndarray:
    """[n, 2] latitudes and longitudes as [n, 3] points on a sphere."""
    latitude, longitude = np.radians(positions).T
    return np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], 1)


def points_km(positions: np.ndarray) -> np.ndarray:
    """The same points, in kilometres from the Earth's centre."""
    return EARTH_RADIUS_KM * unit_vectors(positions)


def distance_km(positions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Along the Earth's surface, row by row."""
    chords = np.linalg.norm(unit_vectors(positions) - unit_vectors(others), axis=1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
