from housesweep.plan.run import Run

# Reads config.yaml and plans every job. The rules take their files and resources from the plan.
RUN = Run(workflow)


wildcard_constraints:
    recipe="[a-z0-9._-]+",
    fit="(?!pricing[.])[a-z0-9._-]+",
    version="[0-9a-f]+",


rule all:
    default_target: True
    input:
        RUN.targets(),
    message:
        "Everything is up to date"


include: "rules/data.smk"
include: "rules/fit.smk"
include: "rules/pricing.smk"
include: "rules/results.smk"
include: "rules/report.smk"


onstart:
    RUN.on_start()


onsuccess:
    RUN.on_success()


onerror:
    RUN.on_error()
