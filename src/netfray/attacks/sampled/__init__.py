"""The betweenness attack from sampled sources, as close to the exact one as a given time allows."""
