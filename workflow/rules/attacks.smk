# Simulate the attacks whose curves the models learn.


rule order_removals:
    input:
        networks="<results>/networks/{direction}/{source}.parquet",
    output:
        orders="<results>/orders/{direction}-{attack}/{source}.arrow",
    log:
        "<logs>/order_removals/{direction}-{attack}-{source}.log",
    threads: SOURCE_THREADS
    resources:
        mem_mb=2000,
    params:
        settings=plan.order,
        code=plan.order_code,
    shell:
        "{STAGE} prediction.order --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --orders {output.orders:q}"


rule simulate_attacks:
    input:
        unpack(plan.attack_data),
    output:
        curves="<results>/curves/{task}/{source}.parquet",
    log:
        "<logs>/simulate_attacks/{task}-{source}.log",
    threads: SOURCE_THREADS
    resources:
        mem_mb=2000,
    params:
        settings=plan.simulate,
        code=plan.simulate_code,
    shell:
        "{STAGE} prediction.simulate --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --orders {input.orders:q} --curves {output.curves:q}"
