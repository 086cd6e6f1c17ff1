-- One row per set-up, data set, reference and matcher. A link counts as often as it is stated.
WITH counts AS (
    SELECT
        experiment,
        run_id,
        setup_id,
        dataset,
        method,
        model,
        mode,
        reference,
        matcher,
        sum(mentions)::BIGINT AS links,
        sum(if(reason = 'unmatched', 0, mentions))::BIGINT AS matched,
        sum(if(verdict = 'valid', mentions, 0))::BIGINT AS valid,
        sum(if(verdict = 'invalid', mentions, 0))::BIGINT AS invalid
    FROM link_verdicts
    GROUP BY ALL
)

SELECT *, valid / nullif(valid + invalid, 0) AS accuracy
FROM counts
