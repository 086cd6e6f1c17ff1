-- One row per place in `claims`, the most reported first. A state's middle says little, so it gets no position.
SELECT place, count(DISTINCT tweet_id) + coalesce(sum(posts - 1), 0)::BIGINT AS reports,
    round(avg(latitude) FILTER (coalesce(place_kind, '') NOT IN ('state', 'country')), 4) AS latitude,
    round(avg(longitude) FILTER (coalesce(place_kind, '') NOT IN ('state', 'country')), 4) AS longitude
FROM claims
WHERE place IS NOT NULL
GROUP BY place
ORDER BY reports DESC, place
