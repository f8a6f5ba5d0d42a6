# The workflow on a SLURM cluster, from a folder and an environment that all nodes share:
#   snakemake --profile profiles/slurm --config tracking_uri=http://HOST:5000
# Add your site's names with --default-resources slurm_account=NAME slurm_partition=NAME runtime=240.
# Each training asks for a GPU, unless the config says device=cpu; gpu_partition=NAME sends it to a partition of its own.
executor: slurm
jobs: 100
cores: 32 # divided among the families or tasks, this sets each job's threads
latency-wait: 60
default-resources:
  runtime: 240 # minutes; a training that runs out of time resumes when the command is repeated
