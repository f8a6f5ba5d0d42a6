# Predict the test networks' curves, and compare the models' errors and times.


rule predict_curves:
    input:
        unpack(plan.test_data),
        weights="<results>/models/{task}/{model}/weights.safetensors",
    output:
        predictions="<results>/predictions/{task}/{model}.parquet",
    log:
        "<logs>/predict_curves/{task}-{model}.log",
    threads: TASK_THREADS
    resources:
        mem_mb=3000,
    params:
        code=plan.predict_code,
    shell:
        "{STAGE} prediction.predict --log {log:q}"
        " --inputs {input.inputs:q} --curves {input.curves:q} --weights {input.weights:q}"
        " --predictions {output.predictions:q} {PREDICTING_DEVICE}"


rule time_methods:
    input:
        networks=expand(
            "<results>/networks/{direction}/{source}.parquet",
            direction=plan.directions,
            source=study.networks.families,
        ),
        curves=expand("<results>/curves/{task}/{source}.parquet", task=study.tasks, source=study.networks.families),
        weights=expand("<results>/models/{task}/{model}/weights.safetensors", task=study.tasks, model=study.models),
    output:
        timing="<results>/tables/timing.csv",
        error_by_time="<results>/tables/error_by_time.csv",
    log:
        "<logs>/time_methods/all.log",
    threads: 1
    resources:
        mem_mb=3000,
    params:
        settings=plan.time,
        code=plan.time_code,
    shell:
        "{STAGE} prediction.time --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --curves {input.curves:q} --weights {input.weights:q}"
        " --timing {output.timing:q} --error_by_time {output.error_by_time:q}"


rule evaluate_models:
    input:
        curves=expand("<results>/curves/{task}/{source}.parquet", task=study.tasks, source=plan.sources),
        metrics=expand("<results>/metrics/{direction}/{source}.parquet", direction=plan.directions, source=plan.sources),
        predictions=expand("<results>/predictions/{task}/{model}.parquet", task=study.tasks, model=study.models),
        records=expand("<results>/models/{task}/{model}/training.json", task=study.tasks, model=study.models),
        probes=plan.probes,
        error_by_time=rules.time_methods.output.error_by_time,
    output:
        tables=expand(
            "<results>/tables/{table}.csv",
            table=[
                "errors",
                "network_errors",
                "curves",
                "pairs",
                "significance",
                "rank_errors",
                "real_errors",
                "real_curves",
                "real_networks",
                "metrics",
                "training",
            ],
        ),
        figures=directory("<results>/figures"),
    log:
        "<logs>/evaluate_models/all.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=plan.evaluate,
        code=code_of("prediction.evaluate"),
    shell:
        "{STAGE} prediction.evaluate --log {log:q} --settings {params.settings:q}"
        " --curves {input.curves:q} --metrics {input.metrics:q} --predictions {input.predictions:q}"
        " --probes {input.probes:q} --records {input.records:q} --error_by_time {input.error_by_time:q}"
        " --tables {output.tables:q} --figures {output.figures:q}"
