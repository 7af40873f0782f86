include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/fit.smk"
include: "rules/pricing.smk"
include: "rules/roll.smk"
include: "rules/results.smk"
include: "rules/report.smk"


# Every fit is listed, so that one which fails or goes missing is never passed over.
rule all:
    default_target: True
    input:
        all_fits,
        rules.ingest.output,
        rules.leaderboard.output,
        rules.report.input,
        rules.report.output,
        [*rules.save_model.output, *rules.model.output] if CONFIG.pricing else [],
        [*rules.roll.output, *rules.roll_study.output] if CONFIG.roll else [],


record_settings()
