-- One row per chain and place, with the posts of each step.
SELECT path, place, event_types, chains.tweets, stated_whole, chains.first_seen,
    list(tweet_ids ORDER BY step) AS step_posts
FROM cascade_chains AS chains
JOIN (SELECT * EXCLUDE (place), place AS step_place FROM cascade_chain_steps) USING (experiment, corpus, classifier_id, path)
WHERE experiment = $experiment AND corpus = $corpus AND classifier_id = $classifier_id
    AND place IS NOT DISTINCT FROM step_place
GROUP BY ALL
ORDER BY chains.tweets DESC, stated_whole DESC, path, place
