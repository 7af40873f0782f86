rule leaderboard:
    input:
        RUN.inputs("leaderboard"),
    output:
        RUN.outputs("leaderboard"),
    threads: RUN.threads("leaderboard")
    resources:
        **RUN.resources("leaderboard"),
    message:
        "Scoring and comparing the fits"
    shell:
        RUN.command("leaderboard")


if RUN.has("claims"):

    rule claims:
        input:
            RUN.inputs("claims"),
        output:
            RUN.outputs("claims"),
        threads: RUN.threads("claims")
        resources:
            **RUN.resources("claims"),
        message:
            "Judging the published claims"
        shell:
            RUN.command("claims")


if RUN.has("revalidate"):

    rule revalidate:
        input:
            RUN.inputs("revalidate"),
        output:
            RUN.outputs("revalidate"),
        threads: RUN.threads("revalidate")
        resources:
            **RUN.resources("revalidate"),
        message:
            "Scoring the chosen model under each kind of validation"
        shell:
            RUN.command("revalidate")


rule ratio_study:
    input:
        RUN.inputs("ratio_study"),
    output:
        RUN.outputs("ratio_study"),
    threads: RUN.threads("ratio_study")
    resources:
        **RUN.resources("ratio_study"),
    message:
        "Studying the ratios of estimate to price"
    shell:
        RUN.command("ratio_study")


if RUN.has("drivers"):

    rule drivers:
        input:
            RUN.inputs("drivers"),
        output:
            RUN.outputs("drivers"),
        threads: RUN.threads("drivers")
        resources:
            **RUN.resources("drivers"),
        message:
            "Measuring what drives prices"
        shell:
            RUN.command("drivers")
