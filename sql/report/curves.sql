-- One row per classifier of the experiment $1 and curve: of training, precision and recall, or calibration.
WITH first_models AS (
    SELECT DISTINCT ON (classifier, variant) classifier_id, variant
    FROM classifiers
    WHERE experiment = $1
    ORDER BY classifier, variant, seed, fold
),

points AS (
    SELECT 'precision' AS chart, corpus, classifier, variant, threshold AS place, recall AS x, "precision" AS y
    FROM precision_recall_curves
    WHERE experiment = $1
    UNION ALL
    SELECT 'calibration', corpus, classifier, variant, bin_start, mean_probability, causal_share
    FROM calibration_bins
    WHERE experiment = $1
    UNION ALL
    SELECT unnest(['loss', 'validation']), NULL, classifier, variant, epoch, epoch,
        unnest([training_loss, validation_average_precision])
    FROM training_curves
    JOIN first_models USING (classifier_id)
    WHERE experiment = $1
)

SELECT chart, corpus, classifier, variant, list(round(x, 4) ORDER BY place) AS x, list(round(y, 4) ORDER BY place) AS y
FROM points
GROUP BY chart, corpus, classifier, variant
ORDER BY variant <> 'full', classifier, variant, chart, corpus
