-- What the queries in sql/papers share. It lasts as long as the connection.
CREATE TEMP MACRO figure(x, digits) AS printf('%.' || digits || 'f', x::DOUBLE);
CREATE TEMP MACRO with_sd(mean, sd) AS figure(mean, 2) || coalesce(' ± ' || figure(sd, 2), '');
CREATE TEMP MACRO with_interval(x, low, high) AS
    figure(x, 3) || coalesce(' [' || figure(low, 3) || ', ' || figure(high, 3) || ']', '');
CREATE TEMP MACRO with_share(part, whole) AS
    format('{:,}', part) || coalesce(' (' || figure(100 * part / nullif(whole, 0), 1) || '%)', '');

-- One row per set-up, named by its model and by as much else as tells it from the others.
CREATE TEMP VIEW named_setups AS
WITH kinds AS (
    SELECT *,
        list_position(['end_to_end', 'chains', 'mcts'], method) AS method_order,
        concat_ws(
            ', ',
            replace(crowd, '_', '-') || ' crowd of ' || len(members),
            CASE WHEN min_agreement > 1 THEN min_agreement || ' agreeing' END,
            iterations || ' iterations'
        ) AS kind
    FROM setups
)

SELECT run_id, setup_id, method_order, kind, crowd, len(members) AS size, iterations, min_agreement,
    model || coalesce(' (' || nullif(concat_ws(
        ', ',
        nullif(kind, ''),
        CASE WHEN stale THEN 'stale' END,
        CASE WHEN count(DISTINCT seed) OVER (PARTITION BY run_id, method, mode, model, kind) > 1 THEN 'seed ' || seed END,
        CASE WHEN count(*) OVER (PARTITION BY run_id, method, mode, model, kind, seed, stale) > 1 THEN setup_id END
    ), '') || ')', '') AS name
FROM kinds;
