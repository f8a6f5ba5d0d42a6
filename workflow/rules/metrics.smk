# Measure each network's structure.


rule measure_networks:
    input:
        networks="<results>/networks/{direction}/{source}.parquet",
    output:
        metrics="<results>/metrics/{direction}/{source}.parquet",
    log:
        "<logs>/measure_networks/{direction}-{source}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        code=code_of("prediction.measure"),
    shell:
        "{STAGE} prediction.measure --log {log:q} --networks {input.networks:q} --metrics {output.metrics:q}"
