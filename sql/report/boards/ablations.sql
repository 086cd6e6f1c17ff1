-- One row per tested corpus, metric and ablation of the experiment $1: its score less the full model's.
SELECT corpus AS subject, metric AS measure,
    'without ' || replace(variant[4:], '_', ' and ') AS name,
    classifier || ' against ' || versus AS detail,
    difference AS estimate, low, high,
    CASE WHEN excludes_zero THEN 'differs from zero' ELSE 'may be zero' END AS basis
FROM score_differences
WHERE experiment = $1 AND is_reference AND variant <> 'full' AND difference IS NOT NULL
ORDER BY corpus, metric <> 'f1', metric, versus, difference DESC, classifier
