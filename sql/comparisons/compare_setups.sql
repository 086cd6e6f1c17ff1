-- One row per set-up of side b and its nearest counterpart on side a.
-- A side is a run id, 'latest', 'previous', a model or set-up id among the latest results, or 'MODEL@RUN'.
WITH published AS (
    SELECT run_id AS published_run, row_number() OVER (PARTITION BY experiment ORDER BY run_id DESC) AS age
    FROM history.runs
    WHERE results_run_id = run_id AND NOT pruned
),

run_names AS (
    SELECT results_run_id AS run_id, runs.run_id AS run_name FROM history.runs AS runs
    UNION ALL
    SELECT published_run, CASE age WHEN 1 THEN 'latest' ELSE 'previous' END FROM published WHERE age <= 2
),

reference_content AS (
    SELECT run_id, sum(hash(reference || '|' || cause || '|' || effect)) AS reference_hash
    FROM history.reference_pairs
    GROUP BY run_id
),

named AS (
    SELECT *
    FROM history.setups
    JOIN run_names USING (run_id)
    LEFT JOIN reference_content USING (run_id)
    WHERE NOT stale
),

sides AS (
    SELECT side, named.*, side_name = run_name AS is_whole_run
    FROM (SELECT 'a' AS side, $a AS side_name UNION ALL SELECT 'b', $b), named
    WHERE side_name IN (run_name, model || '@' || run_name, setup_id || '@' || run_name)
        OR (run_name = 'latest' AND side_name IN (model, setup_id))
),

candidates AS (
    SELECT
        y.experiment,
        y.run_id,
        y.setup_id,
        y.model,
        x.run_id AS run_id_a,
        x.setup_id AS setup_id_a,
        x.model AS model_a,
        y.method,
        y.mode,
        x.model_key != y.model_key AS model_differs,
        string_split(
            concat_ws(
                ',',
                CASE WHEN x.method != y.method THEN 'method' END,
                CASE WHEN x.mode != y.mode THEN 'mode' END,
                CASE WHEN x.source != y.source THEN 'recorded against live' END,
                CASE WHEN x.crowd != y.crowd THEN 'kind of crowd' END,
                CASE WHEN x.min_agreement != y.min_agreement THEN 'min_agreement' END,
                CASE WHEN x.prompt_hash != y.prompt_hash THEN 'prompt' END,
                CASE WHEN x.seed IS NOT NULL AND y.seed IS NOT NULL AND x.settings != y.settings THEN 'hyperparameters' END,
                CASE WHEN x.seed != y.seed THEN 'seed' END,
                CASE WHEN x.bans_applied != y.bans_applied THEN 'token bans' END,
                CASE WHEN x.reference_hash != y.reference_hash THEN 'reference' END
            ),
            ','
        ) AS differences,
        CASE WHEN x.method != y.method THEN 100 ELSE 0 END
        + CASE WHEN x.mode != y.mode THEN 20 ELSE 0 END
        + CASE WHEN x.experiment != y.experiment THEN 0.5 ELSE 0 END AS handicap
    FROM sides AS x, sides AS y
    WHERE x.side = 'a' AND y.side = 'b'
        AND (x.model = y.model OR NOT (x.is_whole_run OR y.is_whole_run))
        AND (x.method = y.method OR NOT (x.is_whole_run AND y.is_whole_run))
        AND (x.experiment = y.experiment OR NOT (x.is_whole_run AND y.is_whole_run AND x.run_name NOT LIKE 'run-%'))
),

scored AS (
    SELECT * EXCLUDE (differences), CASE WHEN differences = [''] THEN [] ELSE differences END AS also_differs
    FROM candidates
)

SELECT * EXCLUDE (handicap)
FROM scored
QUALIFY
    row_number() OVER (PARTITION BY run_id, setup_id ORDER BY handicap + len(also_differs), run_id_a, setup_id_a) = 1
    AND row_number() OVER (PARTITION BY run_id_a, setup_id_a ORDER BY handicap + len(also_differs), run_id, setup_id) = 1
