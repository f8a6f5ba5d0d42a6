"""The analysis behind the page about one network, and behind the study of many. It gives data, and draws nothing."""
