from housesweep.plan.report import figure_names, portable_config, study_titles, versions

TITLES = study_titles(CONFIG, PLAN.has_blend)
STUDY_FIGURES = figure_names(list(TITLES))
HAS_MAP = bool(CONFIG.data.latitude or CONFIG.data.x)
ROLL_FILES = ["parcels.parquet", "ratio_study.csv", "study.json"]
LISTED = HOUSES + ([PARCELS] if CONFIG.roll else [])
LISTED_MB = 40 * guessed_cells(*map(PLAN.locate, LISTED)) / 1e6
# These steps read a sample of the rows or a few columns, never the whole table.
LIGHT = Demand(cell_bytes=0, row_bytes=300, mb=300, seconds=0.5)


def figures(category, *names):
    """The report always needs the PNG."""
    formats = dict.fromkeys(["png", *CONFIG.report.formats])
    files = [f"results/figures/{name}.{suffix}" for name in names for suffix in formats]
    return [report(file, category=category) for file in files]


rule data_figures:
    input:
        sales="results/sales.parquet",
        ingest="results/ingest.json",
        settings="results/settings/data_figures.json",
    output:
        figures=figures("Data", "data-blanks", "data-categories", "data-logs", "data-outliers"),
        gallery="results/galleries/data.json",
    log:
        "results/logs/data_figures.log",
    benchmark:
        "results/benchmarks/data_figures.tsv"
    resources:
        **SIZE.resources(LIGHT),
    params:
        **handed(code=code_digest("report", "steps")),
    shell:
        step("data_figures")


rule study_figures:
    input:
        ingest="results/ingest.json",
        findings="results/findings.json",
        settings="results/settings/study_figures.json",
    output:
        figures=figures("Studies", *STUDY_FIGURES.values()),
        gallery=update("results/galleries/studies.json"),
    log:
        "results/logs/study_figures.log",
    benchmark:
        "results/benchmarks/study_figures.tsv"
    resources:
        **SIZE.resources(LIGHT),
    params:
        **handed(names=STUDY_FIGURES, code=code_digest("report", "steps")),
    shell:
        step("study_figures")


rule model_figures:
    input:
        sales="results/sales.parquet",
        ingest="results/ingest.json",
        folds="results/folds.parquet",
        findings="results/findings.json",
        leaders="results/leaders.parquet",
        errors="results/errors.parquet",
        settings="results/settings/model_figures.json",
    output:
        figures=figures(
            "Scores",
            "models-predicted",
            "models-time",
            "ratios-by-value",
            *["ratios-map"] * HAS_MAP,
        ),
        gallery="results/galleries/models.json",
    log:
        "results/logs/model_figures.log",
    benchmark:
        "results/benchmarks/model_figures.tsv"
    resources:
        **SIZE.resources(LIGHT),
    params:
        **handed(code=code_digest("report", "steps")),
    shell:
        step("model_figures")


DRAWN = [rules.data_figures.output, rules.study_figures.output, rules.model_figures.output]

if CONFIG.pricing:

    rule pricing_figures:
        input:
            ingest="results/ingest.json",
            market="results/pricing/market.csv",
            drivers="results/drivers.json",
            settings="results/settings/pricing_figures.json",
        output:
            figures=figures(
                "Pricing",
                "drivers-importance",
                "drivers-curves",
                *["pricing-market"] * bool(CONFIG.data.date),
            ),
            gallery="results/galleries/pricing.json",
        log:
            "results/logs/pricing_figures.log",
        benchmark:
            "results/benchmarks/pricing_figures.tsv"
        resources:
            **SIZE.resources(LIGHT),
        params:
            **handed(code=code_digest("report", "steps")),
        shell:
            step("pricing_figures")

    DRAWN.append(rules.pricing_figures.output)


rule report:
    input:
        sales="results/sales.parquet",
        source_rows="results/source_rows.parquet",
        set_aside="results/set_aside.csv",
        to_review="results/to_review.csv",
        ingest="results/ingest.json",
        checksums=f"{TABLE}/checksums.json",
        folds="results/folds.parquet",
        findings="results/findings.json",
        leaders="results/leaders.parquet",
        ratio_study="results/ratio_study.csv",
        errors="results/errors.parquet",
        figures=[figure for drawn in DRAWN for figure in drawn.figures],
        galleries=[drawn.gallery for drawn in DRAWN],
        claims=["results/claims.csv", "results/outlier_protocol.csv"] if CLAIMS else [],
        validations=["results/validations.json"] if CONFIG.validation.compare else [],
        held_out=["results/pricing/held_out.parquet"] if CONFIG.pricing else [],
        drivers=["results/drivers.json"] if CONFIG.pricing else [],
        houses=["results/pricing/houses.parquet"] if HOUSES else [],
        roll=[f"results/roll/{name}" for name in ROLL_FILES] if CONFIG.roll else [],
        settings="results/settings/report.json",
    output:
        report=report("results/report.html", category="Report"),
    log:
        "results/logs/report.log",
    benchmark:
        "results/benchmarks/report.tsv"
    resources:
        **SIZE.resources(Demand(cell_bytes=0, row_bytes=300, mb=300 + LISTED_MB, seconds=0.5)),
    params:
        **handed(
            studies=[[study, TITLES[study], name] for study, name in STUDY_FIGURES.items()],
            papers=CLAIMS.papers if CLAIMS else {},
            standard=STANDARD,
            config=portable_config(CONFIG, has_claims=bool(CLAIMS)),
            versions=versions(),
            code=code_digest("report", "steps"),
        ),
    shell:
        step("report")
