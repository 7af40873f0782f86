# Held-out estimates are market values, whatever the roll's legal level.
STANDARD = CONFIG.roll.model_dump(include={"property_class", "trim"}) if CONFIG.roll else {}


def leaderboard_needs(wildcards):
    cells = len(PLAN.cells)
    return Demand(mb=0.1 * cells, seconds=0.01 * cells * CONFIG.validation.repeats)


def fenced_variants(wildcards):
    """Those whose outlier fences the claims look at."""
    recipes = {
        cell.recipe
        for cell in PLAN.cells
        for quantity in CLAIMS.outlier_protocol
        if quantity.matches(cell.study, cell.recipe, cell.model, cell.params)
    }
    whole = [PLAN.variants.get((recipe, 1.0, 0)) for recipe in sorted(recipes)]
    return [file for variant in whole if variant for file in variant_files(variant["name"])]


def revalidate_needs(wildcards):
    """The winner is not known yet, so ask for enough to refit the dearest candidate."""
    needs = [fit_demand(fit, len(SPLITS)) for fit in PLAN.fits.values()]
    blend = sum(member.cost for member in MEMBERS.values()) * len(PRICING_SPLITS)
    return Demand(
        cell_bytes=160,
        row_bytes=max([1600, *(one.row_bytes for one in needs)]),
        seconds=len(METHODS) * max([blend, *(one.seconds for one in needs)]),
        levels=max([1, *(one.levels for one in needs)]),
    )


rule leaderboard:
    input:
        sales="results/sales.parquet",
        ingest="results/ingest.json",
        folds="results/folds.parquet",
        fits=all_fits,
        cells="results/settings/cells.json",
        settings="results/settings/leaderboard.json",
    output:
        table=report("results/leaderboard.csv", category="Scores"),
        fold_scores=report("results/fold_scores.csv", category="Scores"),
        findings="results/findings.json",
        leaders="results/leaders.parquet",
        trials=["results/trials.csv"] * any(study.is_tuned for study in CONFIG.studies.values()),
    log:
        "results/logs/leaderboard.log",
    benchmark:
        "results/benchmarks/leaderboard.tsv"
    resources:
        **SIZE.resources(leaderboard_needs),
    params:
        **handed(metric=CONFIG.metric, seed=CONFIG.seed, code=code_digest("stats", "steps")),
    shell:
        step("leaderboard")


rule ratio_study:
    input:
        sales="results/sales.parquet",
        ingest="results/ingest.json",
        folds="results/folds.parquet",
        findings="results/findings.json",
        leaders="results/leaders.parquet",
        held_out=["results/pricing/held_out.parquet"] if CONFIG.pricing else [],
        settings="results/settings/ratio_study.json",
    output:
        study=report("results/ratio_study.csv", category="Scores"),
        errors="results/errors.parquet",
    log:
        "results/logs/ratio_study.log",
    benchmark:
        "results/benchmarks/ratio_study.tsv"
    resources:
        **SIZE.resources(Demand()),
    params:
        **handed(
            by=CONFIG.report.ratios_by or CONFIG.validation.area,
            standard=STANDARD,
            code=code_digest("stats", "steps"),
        ),
    shell:
        step("ratio_study")


if CLAIMS:

    rule claims:
        input:
            claims=PLAN.as_input(CONFIG.claims),
            checksums=f"{TABLE}/checksums.json",
            sales="results/sales.parquet",
            ingest="results/ingest.json",
            folds="results/folds.parquet",
            findings="results/findings.json",
            fits=all_fits,
            variants=fenced_variants,
            settings="results/settings/claims.json",
        output:
            claims=report("results/claims.csv", category="Claims"),
            protocol=report("results/outlier_protocol.csv", category="Claims"),
        log:
            "results/logs/claims.log",
        benchmark:
            "results/benchmarks/claims.tsv"
        priority: 1
        resources:
            **SIZE.resources(Demand()),
        params:
            **handed(
                seed=CONFIG.seed,
                declared=digest(CLAIMS.model_dump()),
                code=code_digest("stats", "steps"),
            ),
        shell:
            step("claims")


if CONFIG.validation.compare:
    METHODS = [method for method in CONFIG.possible_methods if method != "holdout"]

    rule revalidate:
        input:
            sales="results/sales.parquet",
            ingest="results/ingest.json",
            findings="results/findings.json",
            leaders="results/leaders.parquet",
            settings="results/settings/revalidate.json",
        output:
            validations="results/validations.json",
        log:
            "results/logs/revalidate.log",
        benchmark:
            "results/benchmarks/revalidate.tsv"
        resources:
            **SIZE.resources(revalidate_needs),
        params:
            **handed(
                validations=[CONFIG.validation.used_by(method) for method in METHODS],
                scored_already=CONFIG.validation.method,
                seed=CONFIG.seed,
                code=code_digest("pricing", "stats", "learning/learners", "steps"),
            ),
        shell:
            step("revalidate")


if CONFIG.pricing:

    rule drivers:
        input:
            sales="results/sales.parquet",
            folds="results/folds.parquet",
            model="results/pricing/last_fold.zip",
            settings="results/settings/drivers.json",
        output:
            drivers="results/drivers.json",
        log:
            "results/logs/drivers.log",
        benchmark:
            "results/benchmarks/drivers.tsv"
        resources:
            **SIZE.resources(Demand(cell_bytes=40, mb=200)),
        params:
            **handed(seed=CONFIG.seed, code=code_digest("explain", "steps")),
        shell:
            step("drivers")
