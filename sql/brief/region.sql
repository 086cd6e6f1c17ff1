-- One row per part of the corpus's region, those that held for the most periods first.
SELECT place, kind, max(radius_km) AS radius_km
FROM regions
WHERE experiment = $experiment AND corpus = $corpus
GROUP BY place, kind
ORDER BY count(*) DESC, place
