"""The classifiers that CaST is compared with."""
