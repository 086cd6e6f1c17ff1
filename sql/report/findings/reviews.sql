-- One row per random sample of the present claims of the corpus $2 of the experiment $1 that the user has checked.
SELECT claim, event_type, answered, correct, low, high
FROM review_precision
WHERE experiment = $1 AND corpus = $2 AND NOT reader_changed
ORDER BY event_type NULLS FIRST, claim DESC
