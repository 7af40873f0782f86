rule ingest:
    input:
        RUN.inputs("ingest"),
        ancient(RUN.sources("ingest")),
    output:
        RUN.outputs("ingest"),
    threads: RUN.threads("ingest")
    resources:
        **RUN.resources("ingest"),
    message:
        "Reading the sales"
    shell:
        RUN.command("ingest")


rule split:
    input:
        RUN.inputs("split"),
    output:
        RUN.outputs("split"),
    threads: RUN.threads("split")
    resources:
        **RUN.resources("split"),
    message:
        "Choosing the folds"
    shell:
        RUN.command("split")


if RUN.has("prepare"):

    rule prepare:
        input:
            RUN.inputs("prepare"),
        output:
            RUN.variant_pattern(),
        priority: 10
        group:
            RUN.group("prepare")
        threads: RUN.threads("prepare")
        resources:
            **RUN.resources("prepare"),
        message:
            "Cleaning each fold by recipe {wildcards.recipe}"
        shell:
            RUN.command("prepare", "recipe")


if RUN.has("check_columns"):

    rule check_columns:
        input:
            RUN.inputs("check_columns"),
            ancient(RUN.sources("check_columns")),
        output:
            RUN.outputs("check_columns"),
        priority: 1000
        threads: RUN.threads("check_columns")
        resources:
            **RUN.resources("check_columns"),
        message:
            "Checking the columns that later jobs need"
        shell:
            RUN.command("check_columns")
