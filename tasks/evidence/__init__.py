"""Intervals, paired differences and calibration for the classifiers of an experiment."""
