"""Tweets in the forms that collectors, the API and spreadsheets save them."""
