"""The page about one network: its sentences, tables and charts, from an assessment."""
