# The target `assess`: analyse each network in a job of its own, and compare their groups.

from netfray.studies.assess.plan import AssessPlan

assess_plan = AssessPlan(study.assess, study.seed)


rule analyse_subject:
    output:
        record="<results>/assess/subjects/{subject}.json",
    log:
        "<logs>/analyse_subject/{subject}.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=assess_plan.analyse,
        contents=assess_plan.contents,
        code=assess_plan.analyse_code,
    shell:
        "{STAGE} assess.analyse --log {log:q} --settings {params.settings:q} --record {output.record:q}"


rule write_subject_page:
    output:
        page="<results>/assess/pages/{subject}.html",
    log:
        "<logs>/write_subject_page/{subject}.log",
    threads: 2
    resources:
        mem_mb=2000,
    params:
        settings=assess_plan.page,
        contents=assess_plan.contents,
        code=assess_plan.page_code,
        templates=assess_plan.page_templates,
    shell:
        "{STAGE} assess.page --log {log:q} --settings {params.settings:q} --page {output.page:q}"


rule compare_groups:
    input:
        records=assess_plan.records,
    output:
        tables=directory("<results>/assess/tables"),
        page="<results>/assess/report.html",
    log:
        "<logs>/compare_groups/all.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=assess_plan.compare,
        code=code_of("assess.compare"),
    shell:
        "{STAGE} assess.compare --log {log:q} --settings {params.settings:q}"
        " --records {input.records:q} --folder {output.tables:q} --page {output.page:q} {TRACKING}"
