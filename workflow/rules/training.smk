# Train a model per task.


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
