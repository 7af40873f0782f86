"""Print each estimator's parameter names, for the check that precedes a run."""

import json
import sys

from housesweep.errors import reported
from housesweep.learning.learners import learner_class
from housesweep.learning.own_code import imported

if __name__ == "__main__":
    with reported():
        names = {
            estimator: learner_class(learner).parameter_names(imported(estimator))
            for estimator, learner in json.loads(sys.argv[1]).items()
        }
    print(f"\n{json.dumps(names)}")
