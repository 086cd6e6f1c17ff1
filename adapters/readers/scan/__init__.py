"""The scan layer: from a file of any format to its records, under the file's own names."""
