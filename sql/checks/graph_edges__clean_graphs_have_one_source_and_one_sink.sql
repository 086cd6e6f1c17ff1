-- Clean graphs with another number of sources or sinks. With no cycle, one of each puts every node on a path.
WITH ends AS (
    SELECT graph_id, cause AS event, true AS causes FROM graph_edges WHERE mode = 'clean'
    UNION ALL
    SELECT graph_id, effect, false FROM graph_edges WHERE mode = 'clean'
),

nodes AS (
    SELECT graph_id, event, bool_and(causes) AS is_source, NOT bool_or(causes) AS is_sink
    FROM ends
    GROUP BY graph_id, event
)

SELECT graph_id, count_if(is_source) AS sources, count_if(is_sink) AS sinks
FROM nodes
GROUP BY graph_id
HAVING sources != 1 OR sinks != 1
