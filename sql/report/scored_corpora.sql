-- One row per corpus of the experiment $1 and classifier that found a report in it.
WITH found AS (
    SELECT corpus, classifier, classifier_id, max(sample_every) AS sample_every,
        count(DISTINCT (cause, effect)) FILTER (tweets > 0) AS cascades
    FROM cascades
    WHERE experiment = $1
    GROUP BY ALL
)

SELECT found.*, was_tested
FROM found
LEFT JOIN (FROM corpus_coverage WHERE experiment = $1) USING (classifier_id, corpus)
WHERE cascades > 0
ORDER BY cascades DESC, found.corpus, found.classifier
