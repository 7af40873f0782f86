TABLES = ["sales.parquet", "source_rows.parquet", "set_aside.csv", "to_review.csv"]


rule read_sales:
    input:
        sources=SOURCES,
        settings=f"results/settings/tables/{PLAN.table}.json",
    output:
        sales=f"{TABLE}/sales.parquet",
        source_rows=f"{TABLE}/source_rows.parquet",
        set_aside=f"{TABLE}/set_aside.csv",
        to_review=f"{TABLE}/to_review.csv",
        ingest=f"{TABLE}/ingest.json",
        shape=f"{TABLE}/shape.json",
        checksums=f"{TABLE}/checksums.json",
    log:
        "results/logs/read_sales.log",
    benchmark:
        f"results/benchmarks/read_sales/{PLAN.table}.tsv"
    resources:
        **SIZE.resources(Demand()),
    params:
        **handed(data=PLAN.data, code=code_digest("tables", "steps/read_sales.py")),
    shell:
        step("read_sales")


rule ingest:
    input:
        tables=[f"{TABLE}/{name}" for name in TABLES],
        ingest=f"{TABLE}/ingest.json",
        settings="results/settings/ingest.json",
    output:
        tables=[f"results/{name}" for name in TABLES],
        ingest="results/ingest.json",
        columns=report("results/columns.csv", category="Data"),
    log:
        "results/logs/ingest.log",
    benchmark:
        "results/benchmarks/ingest.tsv"
    priority: 200
    resources:
        **SIZE.resources(Demand(cell_bytes=0)),
    params:
        **handed(
            labels=CONFIG.data.labels,
            currency=CONFIG.data.currency,
            code=code_digest("tables", "steps/ingest.py"),
        ),
    shell:
        step("ingest")


# Only before a table's first fits. Were it to run again, every fit would be stale or, behind
# `ancient`, Snakemake would pass over every stale job downstream.
if not PLAN.locate(f"{TABLE}/checked").exists():

    rule check_columns:
        input:
            ingest=f"{TABLE}/ingest.json",
            houses=HOUSES,
            parcels=PARCELS,
        output:
            checked=f"{TABLE}/checked",
        log:
            "results/logs/check_columns.log",
        benchmark:
            "results/benchmarks/check_columns.tsv"
        priority: 200
        resources:
            **SIZE.resources(Demand()),
        params:
            **handed(
                columns={
                    "report.ratios_by": CONFIG.report.ratios_by,
                    "validation.area": CONFIG.validation.area,
                },
                reading=CONFIG.houses_settings,
                code=code_digest("tables", "steps/check_columns.py"),
            ),
        shell:
            step("check_columns")


rule make_folds:
    input:
        sales=f"{TABLE}/sales.parquet",
        ingest=f"{TABLE}/ingest.json",
        checked=ancient(f"{TABLE}/checked"),
    output:
        folds=FOLDS,
    log:
        "results/logs/make_folds.log",
    benchmark:
        f"results/benchmarks/make_folds/{PLAN.folds}.tsv"
    priority: 200
    resources:
        **SIZE.resources(Demand()),
    params:
        **handed(
            validation=PLAN.validation,
            seed=CONFIG.seed,
            code=code_digest("learning", "steps/make_folds.py"),
        ),
    shell:
        step("make_folds")


rule split:
    input:
        folds=FOLDS,
        settings="results/settings/split.json",
    output:
        folds="results/folds.parquet",
    log:
        "results/logs/split.log",
    benchmark:
        "results/benchmarks/split.tsv"
    # The saved model waits for it.
    priority: 200
    localrule: True
    params:
        folds=PLAN.folds,
    shell:
        "cp {input.folds:q} {output.folds:q} 2> {log:q}"
