from netfray.studies.wiring.plan import WiringPlan

wiring_plan = WiringPlan(study.wiring, study.seed)


rule run_wiring_trials:
    output:
        results="<results>/wiring/systems/{system}.json",
    log:
        "<logs>/run_wiring_trials/{system}.log",
    wildcard_constraints:
        system="|".join(study.wiring.systems),
    threads: max(1, workflow.cores // len(study.wiring.systems))
    resources:
        mem_mb=4000,
    params:
        settings=wiring_plan.trials,
        contents=wiring_plan.contents,
        code=wiring_plan.code,
    shell:
        "{STAGE} wiring.trials --log {log:q} --settings {params.settings:q}"
        " --code {params.code:q} --contents {params.contents:q} --results {output.results:q}"
        " {TRACKING}"


rule write_wiring_report:
    input:
        results=expand(rules.run_wiring_trials.output, system=study.wiring.systems),
    output:
        tables=expand("<results>/wiring/{table}.csv", table=["summary", "comparisons", "runs", "curves"]),
        figures=directory("<results>/wiring/figures"),
        page="<results>/wiring/report.html",
    log:
        "<logs>/write_wiring_report/all.log",
    threads: 1
    resources:
        mem_mb=2000,
    params:
        settings=wiring_plan.report,
        code=code_of("wiring.report"),
    shell:
        "{STAGE} wiring.report --log {log:q} --settings {params.settings:q}"
        " --results {input.results:q} --tables {output.tables:q} --figures {output.figures:q} --page {output.page:q}"
        " {TRACKING}"
