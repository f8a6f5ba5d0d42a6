# Turn each network into the input of each kind of model.


rule encode_inputs:
    input:
        networks=plan.encode_networks,
    output:
        inputs="<results>/{kind}/{scope}/{source}.arrow",
    log:
        "<logs>/encode_inputs/{kind}-{scope}-{source}.log",
    threads: SOURCE_THREADS
    resources:
        mem_mb=1000,
    params:
        settings=plan.encode,
        code=plan.encode_code,
    shell:
        "{STAGE} prediction.encode --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --inputs {output.inputs:q}"
