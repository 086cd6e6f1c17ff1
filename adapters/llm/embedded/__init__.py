"""A language model in this process: batched generation over a cache of shared prefixes."""
