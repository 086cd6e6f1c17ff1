-- A cascade has two types, and between one tweet and all those of its window, none of them from before it.
SELECT classifier_id, corpus, cause, effect, window_start, place
FROM cascades
WHERE cause = effect
    OR 'impact' IN (cause, effect)
    OR 'other' IN (cause, effect)
    OR greatest(tweets + forecasts, implied, across) NOT BETWEEN 1 AND tweets_in_window
    OR postings < tweets
    OR least(first_seen, first_forecast) < window_start
