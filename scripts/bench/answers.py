"""Times the questions that answers.ts sends on standard input. Usage: answers.py ROUNDS"""

import json
import sys
from functools import partial
from statistics import median
from timeit import repeat

import kvcalc

times = {}
for name, (answer, question) in json.load(sys.stdin).items():
    job = partial(getattr(kvcalc, answer), *question["models"], **question.get("settings", {}))
    times[name] = 1000 * median(repeat(job, number=1, repeat=int(sys.argv[1])))
print(json.dumps(times))
