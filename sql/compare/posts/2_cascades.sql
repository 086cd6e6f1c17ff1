-- Cascades
-- One row per cascade whose reports differ, by the classifiers $name_a in the run $a and $name_b in $b.
-- Where neither is given, each classifier is set against its namesake.
WITH compared AS (
    SELECT DISTINCT corpus, x.classifier AS name_a, y.classifier AS name_b
    FROM history.corpus_coverage AS x
    JOIN history.corpus_coverage AS y USING (corpus)
    WHERE x.run_id = $a AND y.run_id = $b
        AND x.classifier = coalesce($name_a, $name_b, y.classifier)
        AND y.classifier = coalesce($name_b, $name_a, x.classifier)
),

counts AS (
    SELECT corpus, name_b, concat_ws(' ', cause, cause_name) || ' → ' || effect AS cascade,
        coalesce(sum(tweets) FILTER (run_id = $a AND classifier = name_a), 0)::BIGINT AS a,
        coalesce(sum(tweets) FILTER (run_id = $b AND classifier = name_b), 0)::BIGINT AS b
    FROM history.cascades
    JOIN compared USING (corpus)
    WHERE run_id IN ($a, $b)
    GROUP BY ALL
)

SELECT corpus, name_b AS classifier, cascade, a AS "A", b AS "B", printf('%+d', b - a) AS "B − A"
FROM counts
WHERE a != b
ORDER BY abs(b - a) DESC, corpus, name_b, cascade
