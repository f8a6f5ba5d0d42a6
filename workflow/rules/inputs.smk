rule encode_inputs:
    input:
        networks="<results>/networks/{direction}/{source}.parquet",
    output:
        inputs="<results>/{kind}/{direction}/{source}.arrow",
    log:
        "<logs>/encode_inputs/{kind}-{direction}-{source}.log",
    benchmark:
        "<benchmarks>/encode_inputs/{kind}-{direction}-{source}.tsv"
    threads: SOURCE_THREADS
    resources:
        mem_mb=1000,
    params:
        settings=plan.encode,
        code=plan.encode_code,
    shell:
        "{STAGE} encode --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --inputs {output.inputs:q}"
