-- Which classifier is best, and which can't be told from it?
-- One row per tested corpus and classifier. is_behind is null for the best, and where the test tweets differ.
WITH ranked AS (
    SELECT *, first(classifier) OVER (PARTITION BY experiment, corpus ORDER BY f1 DESC, classifier) AS best
    FROM baseline_comparison
)

SELECT ranked.experiment, ranked.corpus, ranked.classifier, f1, f1_low, f1_high, gaps.high < 0 AS is_behind
FROM ranked
LEFT JOIN score_differences AS gaps
    ON gaps.experiment = ranked.experiment AND gaps.corpus = ranked.corpus AND gaps.classifier = ranked.classifier
    AND gaps.versus = ranked.best AND gaps.metric = 'f1'
ORDER BY ranked.experiment, ranked.corpus, f1 DESC, ranked.classifier
