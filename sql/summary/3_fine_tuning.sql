-- Did fine-tuning beat the ready reader? (F1 of links, from raw text)
-- One row per fine-tuned reader and tested corpus of the experiment $1.
SELECT
    classifier,
    corpus AS "tested on",
    links,
    round(f1, 3) AS "fine-tuned",
    round(ready_f1, 3) AS ready,
    printf('%+.3f to %+.3f', gain_low, gain_high) AS "gain (95%)",
    verdict
FROM tuning_gains
WHERE experiment = $1
ORDER BY ALL
