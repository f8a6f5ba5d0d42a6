# What the rules that can use a GPU need. None of it is a parameter of a rule, so changing it reruns nothing.

import json


def device_flag(device):
    return shlex.join(["--devices", json.dumps({"device": device, "jobs_per_gpu": study.jobs_per_gpu})])


TRAINING_DEVICE = device_flag(study.device)
# Predicting is too brief to queue for a GPU on a cluster, so it takes one only where it finds one.
PREDICTING_DEVICE = device_flag("auto" if study.device == "cuda" else study.device)

# What a training asks of a cluster.
GPU_RESOURCES = {}
if study.device != "cpu":
    GPU_RESOURCES["gpu"] = 1
    if study.gpu_partition:
        GPU_RESOURCES["slurm_partition"] = study.gpu_partition


def check_cluster_gpus():
    """Stop before any job is sent if some would wait for a GPU that they could not use."""
    if workflow.non_local_exec and any(job.resources.get("gpu") for job in workflow.dag.needrun_jobs()):
        from netfray.learning.devices import require_cuda_build  # it loads torch

        try:
            require_cuda_build()
        except InputError as error:
            raise WorkflowError(str(error)) from None
