# The default scheduler solves an integer program per round, which is slow on many short jobs.
scheduler: greedy
# A job that was interrupted starts again without being asked.
rerun-incomplete: true
