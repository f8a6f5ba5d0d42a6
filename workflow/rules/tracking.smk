# A target. Since it has no output, it runs whenever it is named.
rule restore:
    log:
        "<logs>/restore/all.log",
    shell:
        "{STAGE} restore --log {log:q} {TRACKING}"
