"""Run one job of the workflow: `python -m netfray.studies STUDY.STAGE --log FILE --settings JSON --NAME PATH...`.

The keys of the JSON object and the NAMEs are the parameters of the stage's function `run`.
"""

import sys

from netfray.studies.common.handover import hand_over

if __name__ == "__main__":
    status = hand_over(sys.argv[1:])
    if status is None:
        from netfray.studies.common.job import run_job  # a job that is handed over need not import this

        status = run_job(*sys.argv[1:])
    sys.exit(status)
