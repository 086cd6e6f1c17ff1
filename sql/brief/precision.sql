-- One row per sample of the present claims that the user has checked: over all types where event_type is null.
SELECT claim, event_type, answered, correct, low, high
FROM review_precision
WHERE experiment = $experiment AND corpus = $corpus AND NOT reader_changed
ORDER BY claim DESC, answered DESC, event_type
