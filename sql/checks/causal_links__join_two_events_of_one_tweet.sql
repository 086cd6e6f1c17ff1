-- A link's cause and effect are two different events of its tweet.
SELECT links.classifier_id, links.corpus, links.tweet_id, links.cause_event_id, links.effect_event_id
FROM causal_links AS links
LEFT JOIN events AS causes ON causes.corpus = links.corpus AND causes.event_id = links.cause_event_id
LEFT JOIN events AS effects ON effects.corpus = links.corpus AND effects.event_id = links.effect_event_id
WHERE causes.tweet_id IS DISTINCT FROM links.tweet_id
    OR effects.tweet_id IS DISTINCT FROM links.tweet_id
    OR links.cause_event_id = links.effect_event_id
