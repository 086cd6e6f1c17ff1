"""CaST: causal links between the events of a tweet, from spatio-temporal event graphs."""
