from netfray.studies.common.links import describe_comparisons


# The target `restore` logs the finished runs that MLflow lacks. It has no output, so it runs whenever it is named.
rule restore:
    log:
        "<logs>/restore/all.log",
    shell:
        "{STAGE} common.restore --log {log:q} {TRACKING}"
