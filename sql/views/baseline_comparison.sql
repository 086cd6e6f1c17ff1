-- One row per classifier with nothing left out, and tested corpus: the CaST paper's Table I, in its order.
SELECT *
FROM score_summary
WHERE variant = 'full'
ORDER BY
    experiment,
    run_id,
    corpus,
    list_position(
        [
            'word_prior', 'anm', 'random_forest', 'svm', 'bilstm', 'bert', 'deci', 'ppat', 'daprompt',
            'no_graph', 'cast', 'cast_tuned', 'reader', 'llm'
        ],
        model
    ),
    classifier
