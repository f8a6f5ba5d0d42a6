"""What the terminal shows while the workflow runs: progress and failures. .snakemake/log/ keeps all the rest."""

import logging
import math
import time
from copy import copy

from snakemake_interface_logger_plugins.common import LogEvent

SECONDS_BETWEEN_UPDATES = 5
ABOUT_EVERY_JOB = [LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED]
# The last repeats a failed job's whole command, after the job has given its cause.
HIDDEN_OPENINGS = ("Select jobs to execute", "Job rate limit reached", "RuleException:\nCalledProcessError")


def show_only_progress_and_failures(snakemake_logger: logging.Logger) -> None:
    for handler in snakemake_logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_Brief())


class _Brief(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self.last_update = -math.inf

    def filter(self, record: logging.LogRecord) -> bool | logging.LogRecord:
        fields = vars(record)
        event = fields.get("event")
        if event == LogEvent.PROGRESS:
            return self._is_due() or fields["done"] == fields["total"]
        if event == LogEvent.JOB_ERROR:
            return _in_one_line(record)
        return event not in ABOUT_EVERY_JOB and not str(record.msg).startswith(HIDDEN_OPENINGS)

    def _is_due(self) -> bool:
        if time.monotonic() < self.last_update + SECONDS_BETWEEN_UPDATES:
            return False
        self.last_update = time.monotonic()
        return True


def _in_one_line(failure: logging.LogRecord) -> logging.LogRecord:
    """Name the rule and its logs, which on a cluster include the scheduler's. The log file keeps the original."""
    brief = copy(failure)
    fields = vars(brief)
    text = f"Error in rule {fields['rule_name']}; see {', '.join(fields['log'])}"
    if fields["rule_msg"]:  # a cluster's word on it, such as that the time ran out
        text += f" ({fields['rule_msg'].strip()})"
    fields.update(event=None, msg=text)
    return brief
