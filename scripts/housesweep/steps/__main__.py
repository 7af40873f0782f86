"""The command of every job: python -m housesweep.steps THREADS RULE [NAME]."""

import sys

from housesweep.errors import reported
from housesweep.plan.warm import delegate

with reported():
    code = delegate(sys.argv[1:])
    if code is None or code < 0:
        from housesweep.steps import runner

        code = runner.run_job(sys.argv[1:]) if code is None else runner.note_killed(sys.argv[1:])
sys.exit(code)
