rule data_figures:
    input:
        RUN.inputs("data_figures"),
    output:
        RUN.outputs("data_figures"),
    threads: RUN.threads("data_figures")
    resources:
        **RUN.resources("data_figures"),
    message:
        "Drawing the sales"
    shell:
        RUN.command("data_figures")


rule study_figures:
    input:
        RUN.inputs("study_figures"),
    output:
        RUN.outputs("study_figures"),
    threads: RUN.threads("study_figures")
    resources:
        **RUN.resources("study_figures"),
    message:
        "Drawing the studies"
    shell:
        RUN.command("study_figures")


rule model_figures:
    input:
        RUN.inputs("model_figures"),
    output:
        RUN.outputs("model_figures"),
    threads: RUN.threads("model_figures")
    resources:
        **RUN.resources("model_figures"),
    message:
        "Drawing the models' errors"
    shell:
        RUN.command("model_figures")


if RUN.has("pricing_figures"):

    rule pricing_figures:
        input:
            RUN.inputs("pricing_figures"),
        output:
            RUN.outputs("pricing_figures"),
        threads: RUN.threads("pricing_figures")
        resources:
            **RUN.resources("pricing_figures"),
        message:
            "Drawing the market and what drives prices"
        shell:
            RUN.command("pricing_figures")


rule report:
    input:
        RUN.inputs("report"),
    output:
        RUN.outputs("report"),
    threads: RUN.threads("report")
    resources:
        **RUN.resources("report"),
    message:
        "Writing the report"
    shell:
        RUN.command("report")
