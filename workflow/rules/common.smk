# Checks the config, and defines what all the other rule files use.

import re
import shlex
import sys

from snakemake.utils import available_cpu_count

from netfray.errors import InputError
from netfray.networks.generators import FAMILIES
from netfray.studies.config import Config
from netfray.studies.common.console import show_only_progress_and_failures
from netfray.studies.common.launcher import start_launcher
from netfray.studies.common.plan import code_of
from netfray.studies.common.spelling import as_typed
from netfray.studies.prediction.plan import Plan
from netfray.studies.prediction.trial import try_own_code

config_files = [f"{workflow.basedir}/config.yaml", *workflow.config_settings.configfiles]
try:
    study = Config.checked(as_typed(config, config_files, workflow.config_settings.config_args))
    plan = Plan(study)
    if workflow.is_main_process:  # a cluster's jobs read this file too
        try_own_code(plan)
except InputError as error:
    sys.exit(str(error))

# Snakemake takes --cores at its word, and more threads than cores only wait for each other.
# So cap it, unless the work goes to a cluster. At this point, only a limit on the number of jobs shows that it does.
if workflow.resource_settings.nodes is None:
    cores_asked = workflow.resource_settings.cores or available_cpu_count()
    workflow.register_resource("_cores", min(cores_asked, available_cpu_count()))

# Jobs run side by side first; the cores left over become threads.
SOURCE_THREADS = max(1, workflow.cores // len(study.networks.families))
TASK_THREADS = max(1, workflow.cores // len(study.tasks))

# Parts of the rules' shell commands. The tracking address is not a parameter of any rule, so changing it reruns nothing.
STAGE = shlex.join([sys.executable, "-P", "-m", "netfray.studies"])
TRACKING = shlex.join(["--tracking", study.tracking_uri, "--study", study.study])


onstart:
    if workflow.non_local_exec and study.tracking_uri.startswith("sqlite:"):
        raise WorkflowError(
            "SQLite is unsafe on a cluster; name an MLflow server with --config tracking_uri=ADDRESS"
        )
    check_cluster_gpus()
    if not workflow.output_settings.verbose and not workflow.output_settings.printshellcmds:
        show_only_progress_and_failures(logger)
    if workflow.local_exec:
        start_launcher()


pathvars:
    results=f"results/{study.study}",
    logs=f"results/{study.study}/logs",


wildcard_constraints:
    source=r"[\w.-]+",
    kind="|".join(map(re.escape, plan.kinds)),
