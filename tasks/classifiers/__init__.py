"""The steps that train classifiers, test them and score posts with them."""
