"""The steps from files of tweets to scored causal links."""
