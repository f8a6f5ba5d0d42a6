# Generate the synthetic networks, and read the real ones.


rule generate_networks:
    output:
        networks="<results>/networks/{direction}/{source}.parquet",
    log:
        "<logs>/generate_networks/{direction}-{source}.log",
    wildcard_constraints:
        source="|".join(map(re.escape, [*FAMILIES, *study.networks.families])),
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings=plan.generate,
        code=plan.generate_code,
    shell:
        "{STAGE} prediction.generate --log {log:q} --settings {params.settings:q} --networks {output.networks:q}"


rule load_networks:
    output:
        networks="<results>/networks/{direction}/{source}.parquet",
    log:
        "<logs>/load_networks/{direction}-{source}.log",
    wildcard_constraints:
        source=r"bundled|file-[\w-]+",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=plan.load,
        contents=plan.load_contents,
        code=plan.load_code,
    shell:
        "{STAGE} prediction.load --log {log:q} --settings {params.settings:q} --networks {output.networks:q}"
