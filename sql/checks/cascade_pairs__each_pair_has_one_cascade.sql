-- Pairs made of cascades that no cascade, or more than one, is said to have become.
SELECT dataset, pair_id
FROM pairs
LEFT JOIN (SELECT dataset, pair_id, rank FROM cascade_pairs WHERE problem IS NULL) USING (dataset, pair_id)
WHERE dataset IN (SELECT dataset FROM cascade_pairs)
GROUP BY ALL
HAVING count(rank) != 1
