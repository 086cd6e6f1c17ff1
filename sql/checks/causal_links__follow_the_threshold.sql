-- A link comes from a known classifier, and is causal exactly where it reaches that one's threshold.
SELECT links.classifier_id, links.corpus, links.cause_event_id, links.effect_event_id, links.probability
FROM causal_links AS links
LEFT JOIN classifiers USING (classifier_id)
WHERE links.is_causal IS DISTINCT FROM (links.probability >= classifiers.threshold)
