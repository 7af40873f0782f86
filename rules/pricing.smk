from housesweep.plan.plan import PRICING_STEPS
from housesweep.plan.resources import guessed_cells

# Each fold, and last all the sales.
PRICING_SPLITS = [*map(str, SPLITS), "all"]
PRICING_VARIANT = f"results/variants/pricing/split-{{split}}.{PLAN.portfolio}"
MEMBER = f"results/fits/pricing.{{member}}.{PLAN.portfolio}"
TRAINED = f"results/fits/pricing.{{member}}.all.{PLAN.portfolio}.zip"
BLEND = f"results/fits/pricing.blend.{PLAN.portfolio}.parquet"
# What the saved model keeps of the roll.
ROLL_TERMS = {"as_of", "level", "large_change"}


def member_needs(wildcards):
    seconds = MEMBERS[wildcards.member].cost * len(SPLITS)
    return Demand(cell_bytes=40, row_bytes=1600, mb=300, seconds=seconds)


def to_save():
    """What `save_model` puts together: the blend, or else the chosen row of the studies."""
    if not PLAN.has_blend:
        return {"findings": "results/findings.json", "leaders": "results/leaders.parquet"}
    return {
        "blend": BLEND,
        "members": expand(f"{MEMBER}.parquet", member=MEMBERS),
        "last_fold": expand(f"{MEMBER}.zip", member=MEMBERS),
        "trained": expand(TRAINED, member=MEMBERS),
        "variants": expand(f"{PRICING_VARIANT}.parquet", split=PRICING_SPLITS),
        "recipes": expand(f"{PRICING_VARIANT}.zip", split=PRICING_SPLITS),
    }


if PLAN.has_blend:

    rule prepare_pricing:
        input:
            sales=f"{TABLE}/sales.parquet",
            ingest=f"{TABLE}/ingest.json",
            folds=FOLDS,
        output:
            variant=f"{PRICING_VARIANT}.parquet",
            recipe=f"{PRICING_VARIANT}.zip",
        log:
            "results/logs/prepare_pricing/{split}.log",
        benchmark:
            f"results/benchmarks/prepare_pricing/{{split}}.{PLAN.portfolio}.tsv"
        priority: 200
        resources:
            **SIZE.resources(Demand(cell_bytes=60, row_bytes=1200, mb=100, seconds=8)),
        params:
            **handed(
                position=lambda wildcards: PRICING_SPLITS.index(wildcards.split),
                seed=CONFIG.seed,
                code=code_digest("pricing", *PRICING_STEPS),
            ),
        shell:
            step("prepare_pricing")

    rule member:
        input:
            sales=f"{TABLE}/sales.parquet",
            variants=expand(f"{PRICING_VARIANT}.parquet", split=SPLITS),
        output:
            fit=f"{MEMBER}.parquet",
            last_fold=f"{MEMBER}.zip",
        log:
            "results/logs/member/{member}.log",
        benchmark:
            f"results/benchmarks/member/{{member}}.{PLAN.portfolio}.tsv"
        wildcard_constraints:
            member="|".join(MEMBERS),
        priority: lambda wildcards: 100 + MEMBERS[wildcards.member].cost
        resources:
            **SIZE.resources(member_needs),
        params:
            **handed(
                member=lambda wildcards: wildcards.member,
                seed=CONFIG.seed,
                code=code_digest("pricing", *PRICING_STEPS),
            ),
        shell:
            step("member")

    rule refit_member:
        input:
            sales=f"{TABLE}/sales.parquet",
            variant=f"{PRICING_VARIANT}.parquet".format(split="all"),
        output:
            trained=TRAINED,
        log:
            "results/logs/refit_member/{member}.log",
        benchmark:
            f"results/benchmarks/refit_member/{{member}}.{PLAN.portfolio}.tsv"
        wildcard_constraints:
            member="|".join(MEMBERS),
        priority: lambda wildcards: 101 + MEMBERS[wildcards.member].cost
        resources:
            **SIZE.resources(member_needs),
        params:
            **handed(
                member=lambda wildcards: wildcards.member,
                seed=CONFIG.seed,
                code=code_digest("pricing", *PRICING_STEPS),
            ),
        shell:
            step("refit_member")

    rule blend:
        input:
            sales=f"{TABLE}/sales.parquet",
            ingest=f"{TABLE}/ingest.json",
            folds=FOLDS,
            members=expand(f"{MEMBER}.parquet", member=MEMBERS),
        output:
            fit=BLEND,
        log:
            "results/logs/blend.log",
        benchmark:
            f"results/benchmarks/blend/{PLAN.portfolio}.tsv"
        priority: 200
        resources:
            **SIZE.resources(Demand()),
        params:
            **handed(code=code_digest("pricing", *PRICING_STEPS)),
        shell:
            step("blend")


if CONFIG.pricing:

    rule save_model:
        input:
            **to_save(),
            sales="results/sales.parquet",
            ingest="results/ingest.json",
            folds="results/folds.parquet",
            settings="results/settings/save_model.json",
        output:
            model="results/pricing/all_sales.zip",
            last_fold="results/pricing/last_fold.zip",
            held_out="results/pricing/held_out.parquet",
            market=report("results/pricing/market.csv", category="Pricing"),
        log:
            "results/logs/save_model.log",
        benchmark:
            "results/benchmarks/save_model.tsv"
        priority: 200
        resources:
            **SIZE.resources(Demand(cell_bytes=80, seconds=3)),
        params:
            **handed(
                equity=CONFIG.pricing.equity,
                roll=CONFIG.roll and CONFIG.roll.model_dump(mode="json", include=ROLL_TERMS),
                code=code_digest("roll", "learning/learners", "steps"),
            ),
        shell:
            step("save_model")

    # Last and by itself, so that a run which fails leaves the last good model in use.
    rule model:
        input:
            model="results/pricing/all_sales.zip",
            settings="results/settings/model.json",
        output:
            model=update("results/model.zip"),
        log:
            "results/logs/model.log",
        benchmark:
            "results/benchmarks/model.tsv"
        priority: 200
        localrule: True
        params:
            partial=lambda wildcards, output: Path(output.model).with_name(".model.partial"),
        shell:
            "(cp {input.model:q} {params.partial:q} && mv {params.partial:q} {output:q}) 2> {log:q}"


if HOUSES:
    HOUSE_CELLS = guessed_cells(*map(PLAN.locate, HOUSES))

    rule price:
        input:
            model="results/model.zip",
            sources=HOUSES,
            parcels=PARCELS,
            settings="results/settings/price.json",
        output:
            priced=report("results/priced.csv", category="Pricing"),
            houses="results/pricing/houses.parquet",
            checksums="results/pricing/checksums.json",
        log:
            "results/logs/price.log",
        benchmark:
            "results/benchmarks/price.tsv"
        priority: 200
        # A short list should not wait for a second core.
        threads: 2 if HOUSE_CELLS > 1e6 else 1
        resources:
            **SIZE.resources(Demand(mb=200 + 60 * HOUSE_CELLS / 1e6, seconds=5)),
        params:
            **handed(reading=CONFIG.houses_settings, code=code_digest("roll", "steps")),
        shell:
            step("price")
