"""What the Snakemake workflow calls: the config model, the stages and MLflow tracking."""
