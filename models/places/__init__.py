"""Where things happened: place names, the places that they mean, and a corpus's region."""
