# Put the prediction study on one page.


rule write_report:
    input:
        tables=[*rules.evaluate_models.output.tables, *rules.time_methods.output],
        figures="<results>/figures",
    output:
        page="<results>/report.html",
    log:
        "<logs>/write_report/all.log",
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings=plan.report,
        code=code_of("prediction.report"),
    shell:
        "{STAGE} prediction.report --log {log:q} --settings {params.settings:q}"
        " --tables {input.tables:q} --figures {input.figures:q} --page {output.page:q} {TRACKING}"
