rule simulate_attacks:
    input:
        networks=plan.task_networks,
    output:
        curves="<results>/curves/{task}/{source}.parquet",
    log:
        "<logs>/simulate_attacks/{task}-{source}.log",
    benchmark:
        "<benchmarks>/simulate_attacks/{task}-{source}.tsv"
    threads: SOURCE_THREADS
    resources:
        mem_mb=2000,
    params:
        settings=plan.simulate,
        code=stage_digest("simulate"),
    shell:
        "{STAGE} simulate --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --curves {output.curves:q}"
