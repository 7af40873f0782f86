if CONFIG.roll:
    PARCELS = PLAN.as_input(CONFIG.roll_file)
    PARCEL_CELLS = guessed_cells(PLAN.locate(PARCELS))

    rule roll:
        input:
            model="results/model.zip",
            sources=[PARCELS],
            settings="results/settings/roll.json",
        output:
            table=report("results/roll.csv", category="Roll"),
            geojson=report("results/roll.geojson", category="Roll"),
            parcels="results/roll/parcels.parquet",
            checksums="results/roll/checksums.json",
        log:
            "results/logs/roll.log",
        benchmark:
            "results/benchmarks/roll.tsv"
        priority: 200
        threads: 2
        resources:
            **SIZE.resources(Demand(mb=400 + 80 * PARCEL_CELLS / 1e6, seconds=10)),
        params:
            **handed(
                reading=CONFIG.roll_settings,
                district=CONFIG.roll.district,
                year_built=CONFIG.data.year_built,
                ratios_by=CONFIG.report.ratios_by,
                code=code_digest("roll", "steps"),
            ),
        shell:
            step("roll")

    rule roll_study:
        input:
            model="results/model.zip",
            parcels="results/roll/parcels.parquet",
            set_aside="results/set_aside.csv",
            settings="results/settings/roll_study.json",
        output:
            workbook=report("results/roll.xlsx", category="Roll"),
            study=report("results/roll/ratio_study.csv", category="Roll"),
            summary="results/roll/study.json",
        log:
            "results/logs/roll_study.log",
        benchmark:
            "results/benchmarks/roll_study.tsv"
        resources:
            **SIZE.resources(Demand(mb=400 + 60 * PARCEL_CELLS / 1e6, seconds=10)),
        params:
            **handed(
                roll=CONFIG.roll.model_dump(mode="json"),
                code=code_digest("report", "steps"),
            ),
        shell:
            step("roll_study")
