-- Which effects were forecast before anyone reported them?
-- One row per classifier, corpus, cause and effect. Both times are the first in the sample.
SELECT
    experiment, classifier, corpus, concat_ws(' ', cause, cause_name) AS cause, effect, first_forecast,
    date_diff('minute', first_forecast, first_seen) / 60 AS hours_ahead,
    forecasts,
    tweets
FROM cascade_summary
WHERE first_forecast < first_seen
ORDER BY tweets DESC, experiment, classifier, corpus, cause, effect
LIMIT 25
