rule ingest:
    input:
        RUN.inputs("ingest"),
        ancient(RUN.sources("ingest")),
    output:
        RUN.outputs("ingest"),
    threads: RUN.threads("ingest")
    resources:
        **RUN.resources("ingest"),
    params:
        RUN.digest("ingest"),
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
    params:
        RUN.digest("split"),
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
        group:
            RUN.group("prepare")
        priority: 10
        threads: RUN.threads("prepare")
        resources:
            **RUN.resources("prepare"),
        message:
            "Cleaning each fold by recipe {wildcards.recipe}"
        shell:
            RUN.command("prepare", "recipe")
