# `snakemake --cores 8` runs the robustness-prediction study. The other targets run a part of it, or another study.

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/devices.smk"
include: "workflow/rules/networks.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/attacks.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/correction.smk"
include: "workflow/rules/keynodes.smk"
include: "workflow/rules/assess.smk"
include: "workflow/rules/wiring.smk"
include: "workflow/rules/tracking.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,


rule networks:
    input:
        expand("<results>/networks/{direction}/{source}.parquet", direction=plan.directions, source=plan.sources),


rule metrics:
    input:
        rules.evaluate_models.input.metrics,


rule curves:
    input:
        rules.evaluate_models.input.curves,


rule models:
    input:
        rules.time_methods.input.weights,


rule keynodes:
    input:
        "<results>/keynodes/report.html",


rule assess:
    input:
        "<results>/assess/report.html",
        assess_plan.pages,


rule wiring:
    input:
        "<results>/wiring/summary.csv",
        "<results>/wiring/report.html",


rule ship:
    input:
        rules.ship_weights.output,
        rules.ship_ranker.output,


onsuccess:
    reports = sorted(str(page) for page in Path("results", study.study).glob("**/report.html"))
    if reports:
        logger.info(f"Open {' or '.join(reports)}.")
    for line in describe_comparisons(study.tracking_uri, study.study):
        logger.info(line)
