# Snakemake applies this to your own rules too, and on top of any --profile.
__use_yte__: true
__definitions__:
  - from housesweep.plan.machine import local_resources

# One failed fit should not stop the others.
keep-going: true
# After a crash, the plain command makes again whatever was being written.
rerun-incomplete: true
# The run holds a lock of the operating system's, which a killed process cannot leave behind.
nolock: true
# A local run starts no more jobs than fit in memory.
resources: ?local_resources()
# The default scheduler starts a solver whenever a core comes free.
scheduler: greedy
# Weighing every waiting job whenever one ends would make a big grid quadratic.
scheduler-subsample: 200
# A line for each finished job, and a summary.
logger: [housesweep]
