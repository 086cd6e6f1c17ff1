-- One row: how much the experiment $1 holds. Each column's name is its label.
-- Where the corpora $2 were scored, the others' tweets are no disaster's, and are counted apart.
WITH posts AS (
    SELECT len($2::TEXT[]) = 0 OR list_contains($2::TEXT[], corpus) AS is_studied FROM tweets WHERE experiment = $1
)

SELECT
    (SELECT count(*) FROM pairs WHERE experiment = $1) AS "pair",
    (SELECT count(*) FROM setups WHERE experiment = $1) AS "set-up",
    (SELECT count(*) FROM graph_metrics WHERE experiment = $1) AS "graph",
    -- As the leaderboard counts them.
    (
        SELECT count(DISTINCT (setup_id, dataset, lower(cause), lower(effect)))
        FROM graph_edges WHERE experiment = $1 AND origin = 'model'
    ) AS "distinct link",
    (SELECT sum(distinct_valid + distinct_invalid)::BIGINT FROM validity_summary WHERE experiment = $1) AS "verdict",
    (SELECT count(*) FROM posts WHERE is_studied) AS "post",
    (SELECT count(*) FROM posts WHERE NOT is_studied) AS "training or test post",
    (SELECT count(DISTINCT classifier) FROM classifiers WHERE experiment = $1) AS "classifier",
    (
        SELECT count(DISTINCT (corpus, cause, cause_name, effect)) FROM cascades WHERE experiment = $1 AND tweets > 0
    ) AS "cascade"
