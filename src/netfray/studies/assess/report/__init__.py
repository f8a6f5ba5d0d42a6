"""The page about all the networks of the study."""
