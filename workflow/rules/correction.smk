# Train the correction that `netfray predict` applies to a sampled betweenness attack, and copy it into the package.

from netfray.prediction.quick.correction import SHIPPED as SHIPPED_CORRECTION


rule sample_attacks:
    input:
        networks="<results>/networks/{direction}/{source}.parquet",
        orders="<results>/orders/{direction}-betweenness/{source}.arrow",
    output:
        examples="<results>/correction/{direction}/{source}.arrow",
    log:
        "<logs>/sample_attacks/{direction}-{source}.log",
    threads: SOURCE_THREADS
    resources:
        mem_mb=2000,
    params:
        settings=plan.seed_alone,
        code=code_of("prediction.sample"),
    shell:
        "{STAGE} prediction.sample --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --orders {input.orders:q} --examples {output.examples:q}"


rule train_correction:
    input:
        networks=expand(
            "<results>/networks/{direction}/{source}.parquet",
            direction=plan.directions,
            source=plan.training_sources,
        ),
        examples=expand(
            "<results>/correction/{direction}/{source}.arrow",
            direction=plan.directions,
            source=plan.training_sources,
        ),
    output:
        weights="<results>/correction/weights.safetensors",
    log:
        "<logs>/train_correction/all.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=plan.seed_alone,
        code=code_of("prediction.correct"),
    shell:
        "{STAGE} prediction.correct --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --examples {input.examples:q} --weights {output.weights:q}"


rule ship_weights:
    input:
        "<results>/correction/weights.safetensors",
    output:
        SHIPPED_CORRECTION,
    log:
        "<logs>/ship_weights/all.log",
    shell:
        "cp {input:q} {output:q} 2> {log:q}"
