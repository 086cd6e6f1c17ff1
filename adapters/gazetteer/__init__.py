"""The gazetteer's data: read from the packages that hold it, and kept ready in the user's cache folder."""
