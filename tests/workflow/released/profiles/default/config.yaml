# Snakemake applies this on top of any --profile, so cores and resources do not belong here.

# One failed fit should not stop the others.
keep-going: true
# Each result's name or stamp carries a digest of all that it depends on. Snakemake's own record
# of code and inputs would only refit after a reinstall or a move.
rerun-triggers: [mtime]
# Outputs are written atomically, so whatever exists after a crash is whole.
ignore-incomplete: true
keep-incomplete: true
# The run holds a lock of the operating system's, which a killed process cannot leave behind.
nolock: true
# The default scheduler starts a solver whenever a core comes free.
scheduler: greedy
# Weighing every waiting job whenever one ends would make a big grid quadratic.
scheduler-subsample: 200
# The reason for a job lists every one of its inputs, which buries the progress.
quiet: [reason]
