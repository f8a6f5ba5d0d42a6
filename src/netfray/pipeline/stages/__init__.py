"""One module per rule. Its `run` reads files, calls the library and writes files."""
