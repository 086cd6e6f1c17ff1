-- Whose links does the reference bear out?
-- One row per set-up, data set, reference and matcher. The interval's low end ranks them, so one lucky link can't win.
SELECT
    experiment, dataset, reference, matcher, model, method, mode,
    valid + invalid AS verdicts,
    (valid + invalid) / links AS coverage,
    accuracy,
    accuracy_low
FROM validity_summary
ORDER BY experiment, dataset, reference, matcher, accuracy_low DESC NULLS LAST, model, setup_id
