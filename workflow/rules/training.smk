# Train a model per task, and copy the shipped ones into the package.


rule train_model:
    input:
        unpack(plan.training_data),
    output:
        weights="<results>/models/{task}/{model}/weights.safetensors",
        record="<results>/models/{task}/{model}/training.json",
    log:
        "<logs>/train_model/{task}-{model}.log",
    threads: TASK_THREADS
    resources:
        **GPU_RESOURCES,
        mem_mb=4000,
    params:
        settings=plan.train,
        code=plan.train_code,
    shell:
        "{STAGE} prediction.train --log {log:q} --settings {params.settings:q}"
        " --code {params.code:q} --networks {input.networks:q} --inputs {input.inputs:q} --curves {input.curves:q}"
        " --weights {output.weights:q} --record {output.record:q}"
        " {TRACKING} {TRAINING_DEVICE}"


rule ship_weights:
    input:
        "<results>/models/{task}/structure_net/weights.safetensors",
    output:
        f"{PACKAGE}/prediction/weights/{{task}}.safetensors",
    log:
        "<logs>/ship_weights/{task}.log",
    shell:
        "cp {input:q} {output:q} 2> {log:q}"
