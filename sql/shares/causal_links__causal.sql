-- One row per ordered pair of events and classifier: whether it was judged causal.
SELECT classifier, corpus, is_causal AS counted
FROM causal_links
