if RUN.has("fit"):

    rule fit:
        input:
            RUN.inputs("fit"),
        output:
            "results/fits/{fit}.parquet",
        priority: RUN.priority("fit")
        group:
            RUN.group("fit")
        threads: RUN.threads("fit")
        resources:
            **RUN.resources("fit"),
        message:
            "Fitting {wildcards.fit}"
        shell:
            RUN.command("fit", "fit")
