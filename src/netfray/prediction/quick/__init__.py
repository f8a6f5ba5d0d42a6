"""The best answer that can be had in seconds: simulation where that is quick, and else a corrected sampled attack."""
