# The target `keynodes`: train DMGCN on look-alikes of each network, search for its key nodes, and compare the orders.

from netfray.studies.keynodes.plan import SHIPPED_RANKER, KeyNodesPlan

keynodes_plan = KeyNodesPlan(study.keynodes, study.seed)


wildcard_constraints:
    subject=r"[\w-]+",


rule load_subject:
    output:
        network="<results>/keynodes/networks/{subject}.parquet",
        roles="<results>/keynodes/roles/{subject}.parquet",
    log:
        "<logs>/load_subject/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.load,
        contents=keynodes_plan.load_contents,
        code=keynodes_plan.load_code,
    shell:
        "{STAGE} keynodes.load --log {log:q} --settings {params.settings:q}"
        " --network {output.network:q} --roles {output.roles:q}"


rule profile_subject:
    input:
        network="<results>/keynodes/networks/{subject}.parquet",
    output:
        record="<results>/keynodes/profiles/{subject}.json",
    log:
        "<logs>/profile_subject/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.profile,
        code=code_of("keynodes.profile"),
    shell:
        "{STAGE} keynodes.profile --log {log:q} --settings {params.settings:q}"
        " --network {input.network:q} --record {output.record:q}"


rule draw_look_alikes:
    input:
        original=keynodes_plan.original,
    output:
        networks="<results>/keynodes/look_alikes/{subject}.parquet",
        record="<results>/keynodes/look_alikes/{subject}.json",
    log:
        "<logs>/draw_look_alikes/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.draw,
        code=code_of("keynodes.draw"),
    shell:
        "{STAGE} keynodes.draw --log {log:q} --settings {params.settings:q}"
        " --original {input.original:q} --networks {output.networks:q} --record {output.record:q}"


rule train_ranker:
    input:
        networks="<results>/keynodes/look_alikes/{subject}.parquet",
    output:
        weights="<results>/keynodes/models/{subject}/weights.safetensors",
    log:
        "<logs>/train_ranker/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.train,
        code=code_of("keynodes.train"),
    shell:
        "{STAGE} keynodes.train --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --weights {output.weights:q} {TRACKING}"


rule rank_nodes:
    input:
        network="<results>/keynodes/networks/{subject}.parquet",
        roles="<results>/keynodes/roles/{subject}.parquet",
        own="<results>/keynodes/models/{subject}/weights.safetensors",
        generic="<results>/keynodes/models/ba/weights.safetensors",
    output:
        orders="<results>/keynodes/rankings/{subject}.parquet",
    log:
        "<logs>/rank_nodes/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.rank,
        shipped=keynodes_plan.shipped_ranker,
        code=code_of("keynodes.rank"),
    shell:
        "{STAGE} keynodes.rank --log {log:q} --settings {params.settings:q}"
        " --network {input.network:q} --roles {input.roles:q} --own {input.own:q} --generic {input.generic:q}"
        " --orders {output.orders:q}"


rule search_nodes:
    input:
        network="<results>/keynodes/networks/{subject}.parquet",
        roles="<results>/keynodes/roles/{subject}.parquet",
        ranked="<results>/keynodes/rankings/{subject}.parquet",
    output:
        orders="<results>/keynodes/orders/{subject}.parquet",
        nodes="<results>/keynodes/nodes/{subject}.csv",
    log:
        "<logs>/search_nodes/{subject}.log",
    threads: 4
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.search,
        code=code_of("keynodes.search"),
    shell:
        "{STAGE} keynodes.search --log {log:q} --settings {params.settings:q}"
        " --network {input.network:q} --roles {input.roles:q} --ranked {input.ranked:q} --orders {output.orders:q}"
        " --nodes {output.nodes:q}"


rule compare_orders:
    input:
        networks=expand("<results>/keynodes/networks/{subject}.parquet", subject=keynodes_plan.subjects),
        roles=expand("<results>/keynodes/roles/{subject}.parquet", subject=keynodes_plan.subjects),
        profiles=expand("<results>/keynodes/profiles/{subject}.json", subject=keynodes_plan.subjects),
        recipes=expand("<results>/keynodes/look_alikes/{subject}.json", subject=keynodes_plan.subjects),
        orders=expand("<results>/keynodes/orders/{subject}.parquet", subject=keynodes_plan.subjects),
    output:
        summary="<results>/keynodes/summary.csv",
        page="<results>/keynodes/report.html",
    log:
        "<logs>/compare_orders/all.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=keynodes_plan.search,
        code=code_of("keynodes.report"),
    shell:
        "{STAGE} keynodes.report --log {log:q} --settings {params.settings:q}"
        " --networks {input.networks:q} --roles {input.roles:q} --profiles {input.profiles:q} --recipes {input.recipes:q}"
        " --orders {input.orders:q} --summary {output.summary:q} --page {output.page:q}"
        " {TRACKING}"


rule ship_ranker:
    input:
        "<results>/keynodes/models/mixed/weights.safetensors",
    output:
        SHIPPED_RANKER,
    log:
        "<logs>/ship_ranker/mixed.log",
    shell:
        "cp {input:q} {output:q} 2> {log:q}"
