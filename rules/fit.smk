from housesweep.plan.resources import fit_demand, prepare_demand


def variant_of(wildcards):
    return PLAN.setting("variants", f"{wildcards.recipe}.{wildcards.version}")


def fit_of(wildcards):
    return PLAN.setting("fits", wildcards.fit)


def prepare_needs(wildcards):
    return prepare_demand(variant_of(wildcards), len(SPLITS))


def fit_needs(wildcards):
    return fit_demand(fit_of(wildcards), len(SPLITS))


# The name of a variant or a fit holds a digest of its settings, so their file's date is no news.
rule prepare:
    input:
        sales=f"{TABLE}/sales.parquet",
        ingest=f"{TABLE}/ingest.json",
        folds=FOLDS,
        settings=ancient("results/settings/variants/{recipe}.{version}.json"),
    output:
        variants=variant_files("{recipe}.{version}"),
    log:
        "results/logs/prepare/{recipe}.{version}.log",
    benchmark:
        "results/benchmarks/prepare/{recipe}.{version}.tsv"
    wildcard_constraints:
        recipe="[a-z0-9._-]+",
        version="[0-9a-f]+",
    priority: 10
    group:
        lambda wildcards: SIZE.group("short_prepare", prepare_needs(wildcards))
    resources:
        **SIZE.resources(prepare_needs),
    params:
        **handed(variant=variant_of),
    shell:
        step("prepare")


rule fit:
    input:
        variants=lambda wildcards: variant_files(fit_of(wildcards)["variant"]),
        # The variants may have been deleted, and then only this shows that the sales changed.
        sales=f"{TABLE}/sales.parquet",
        settings=ancient("results/settings/fits/{fit}.json"),
    output:
        fit="results/fits/{fit}.parquet",
    log:
        "results/logs/fit/{fit}.log",
    benchmark:
        "results/benchmarks/fit/{fit}.tsv"
    wildcard_constraints:
        fit="(?!pricing[.]|.*[.]trial-[0-9]+[.])[a-z0-9._-]+",
    # Long fits first, so that no core waits for one at the end. Any other priority is higher.
    priority: lambda wildcards: 1 - 1 / (1 + fit_needs(wildcards).seconds / 300)
    group:
        lambda wildcards: SIZE.group("short_fit", fit_needs(wildcards))
    threads: lambda wildcards: SIZE.threads(fit_needs(wildcards))
    resources:
        **SIZE.resources(fit_needs),
    params:
        **handed(fit=fit_of),
    shell:
        step("fit")


# One draw of an adaptive search. It scores its folds as it goes, so it reads the prices too.
rule trial:
    input:
        variants=lambda wildcards: variant_files(fit_of(wildcards)["variant"]),
        earlier=lambda wildcards: fit_files(fit_of(wildcards)["after"]),
        sales=f"{TABLE}/sales.parquet",
        ingest=f"{TABLE}/ingest.json",
        settings=ancient("results/settings/fits/{fit}.json"),
    output:
        fit="results/fits/{fit}.parquet",
    log:
        "results/logs/trial/{fit}.log",
    benchmark:
        "results/benchmarks/trial/{fit}.tsv"
    wildcard_constraints:
        fit="[a-z0-9._-]+[.]trial-[0-9]+[.][0-9a-f]+",
    priority: 1
    resources:
        **SIZE.resources(fit_needs),
    params:
        **handed(fit=fit_of),
    shell:
        step("trial")
