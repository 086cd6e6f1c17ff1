"""`cast_tuned`: a fine-tuned encoder, with attention among the pairs of a tweet."""
