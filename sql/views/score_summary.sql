-- One row per classifier, variant and tested corpus: score_intervals with a column for each metric.
WITH scores AS (
    SELECT
        experiment,
        run_id,
        corpus,
        classifier,
        model,
        variant,
        seeds,
        tweets,
        max(estimate) FILTER (metric = 'accuracy') AS accuracy,
        max(low) FILTER (metric = 'accuracy') AS accuracy_low,
        max(high) FILTER (metric = 'accuracy') AS accuracy_high,
        max(estimate) FILTER (metric = 'precision') AS "precision",
        max(low) FILTER (metric = 'precision') AS precision_low,
        max(high) FILTER (metric = 'precision') AS precision_high,
        max(estimate) FILTER (metric = 'recall') AS recall,
        max(low) FILTER (metric = 'recall') AS recall_low,
        max(high) FILTER (metric = 'recall') AS recall_high,
        max(estimate) FILTER (metric = 'f1') AS f1,
        max(low) FILTER (metric = 'f1') AS f1_low,
        max(high) FILTER (metric = 'f1') AS f1_high,
        max(estimate) FILTER (metric = 'macro_f1') AS macro_f1,
        max(low) FILTER (metric = 'macro_f1') AS macro_f1_low,
        max(high) FILTER (metric = 'macro_f1') AS macro_f1_high,
        max(estimate) FILTER (metric = 'auc') AS auc,
        max(low) FILTER (metric = 'auc') AS auc_low,
        max(high) FILTER (metric = 'auc') AS auc_high,
        max(estimate) FILTER (metric = 'undirected_f1') AS undirected_f1,
        max(low) FILTER (metric = 'undirected_f1') AS undirected_f1_low,
        max(high) FILTER (metric = 'undirected_f1') AS undirected_f1_high
    FROM score_intervals
    GROUP BY experiment, run_id, corpus, classifier, model, variant, seeds, tweets
),

differences AS (
    SELECT
        run_id,
        corpus,
        classifier,
        variant,
        versus,
        max(difference) FILTER (metric = 'f1') AS f1_difference,
        max(low) FILTER (metric = 'f1') AS f1_difference_low,
        max(high) FILTER (metric = 'f1') AS f1_difference_high,
        max(difference) FILTER (metric = 'auc') AS auc_difference,
        max(low) FILTER (metric = 'auc') AS auc_difference_low,
        max(high) FILTER (metric = 'auc') AS auc_difference_high
    FROM score_differences
    WHERE is_reference
    GROUP BY run_id, corpus, classifier, variant, versus
)

SELECT *
FROM scores
LEFT JOIN differences USING (run_id, corpus, classifier, variant)
