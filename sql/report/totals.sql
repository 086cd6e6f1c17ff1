-- One row: how much the experiment $1 holds. Each column's name is its label.
SELECT
    (SELECT count(*) FROM pairs WHERE experiment = $1) AS "pair",
    (SELECT count(*) FROM setups WHERE experiment = $1) AS "set-up",
    (SELECT count(*) FROM graph_metrics WHERE experiment = $1) AS "graph",
    (SELECT count(*) FROM graph_edges WHERE experiment = $1) AS "link",
    (SELECT count(*) FROM link_verdicts WHERE experiment = $1 AND is_valid IS NOT NULL) AS "verdict",
    (SELECT count(*) FROM tweets WHERE experiment = $1) AS "tweet",
    (SELECT count(DISTINCT classifier) FROM classifiers WHERE experiment = $1) AS "classifier",
    (SELECT count(DISTINCT (corpus, cause, effect)) FROM cascades WHERE experiment = $1 AND tweets > 0) AS "cascade"
