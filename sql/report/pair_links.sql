-- One row per shown pair of the experiment $1 that has a graph, with the distinct links of all its graphs, to search.
SELECT pair, list(link ORDER BY link)
FROM (
    SELECT DISTINCT pair, [lower(edges.cause), lower(edges.effect)] AS link
    FROM graph_edges AS edges
    JOIN shown_pairs USING (dataset, pair_id)
    WHERE experiment = $1
)
GROUP BY pair
ORDER BY pair
