if RUN.has("member"):

    rule prepare_pricing:
        input:
            RUN.inputs("prepare_pricing"),
        output:
            multiext(
                "results/variants/pricing/split-{split,[a-z0-9]+}.{version}", ".parquet", ".zip"
            ),
        priority: 200
        threads: RUN.threads("prepare_pricing")
        resources:
            **RUN.resources("prepare_pricing"),
        message:
            "Learning the market and the neighbours for split {wildcards.split}"
        shell:
            RUN.command("prepare_pricing", "split")

    rule member:
        input:
            RUN.inputs("member"),
        output:
            multiext("results/fits/pricing.{member,(?!blend)[a-z_]+}.{version}", ".parquet", ".zip"),
        priority: 100
        threads: RUN.threads("member")
        resources:
            **RUN.resources("member"),
        message:
            "Fitting {wildcards.member}, a member of the blend"
        shell:
            RUN.command("member", "member")

    rule blend:
        input:
            RUN.inputs("blend"),
        output:
            "results/fits/pricing.{blend,blend}.{version}.parquet",
        priority: 200
        threads: RUN.threads("blend")
        resources:
            **RUN.resources("blend"),
        message:
            "Blending the members"
        shell:
            RUN.command("blend", "blend")


if RUN.has("save_model"):

    rule save_model:
        input:
            RUN.inputs("save_model"),
        output:
            RUN.outputs("save_model"),
        priority: 200
        threads: RUN.threads("save_model")
        resources:
            **RUN.resources("save_model"),
        message:
            "Calibrating the ranges and saving the model"
        shell:
            RUN.command("save_model")


if RUN.has("price"):

    rule price:
        input:
            RUN.inputs("price"),
            ancient(RUN.sources("price")),
        output:
            RUN.outputs("price"),
        priority: 200
        threads: RUN.threads("price")
        resources:
            **RUN.resources("price"),
        message:
            "Pricing the houses"
        shell:
            RUN.command("price")
