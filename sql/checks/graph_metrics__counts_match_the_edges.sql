-- Graphs whose edge count differs from their rows in graph_edges.
WITH listed AS (
    SELECT graph_id, count(*) AS listed_edges FROM graph_edges GROUP BY graph_id
)

SELECT graph_id, edges, listed_edges
FROM graph_metrics
FULL JOIN listed USING (graph_id)
WHERE edges IS DISTINCT FROM listed_edges
