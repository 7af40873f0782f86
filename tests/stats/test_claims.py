import numpy as np
import pandas as pd
import pytest

from housesweep.config.claims import Claim, ClaimsFile
from housesweep.config.load import load_config
from housesweep.config.studies import Cell, expand
from housesweep.learning.fit_file import FitFile
from housesweep.plan.paths import workflow_folder
from housesweep.stats.claims import Judge
from housesweep.stats.leaderboard import compare

HOUSES = 500
NOISE = {"good": 0.1, "twin": 0.1, "bad": 0.2}


@pytest.fixture(scope="module")
def compared():
    generator = np.random.default_rng(1)
    sales = np.arange(HOUSES)
    held_out = pd.DataFrame({"fold": sales // 100 + 1, "sale": sales, "block": sales, "price": 1e5})
    held_out["price"] *= generator.lognormal(0, 0.3, HOUSES)
    fits = {}
    for name, noise in NOISE.items():
        prices = held_out.assign(price=held_out["price"] * generator.lognormal(0, noise, HOUSES))
        measures = [{"train_rmsle": noise / 2 + fold / 1000} for fold in range(5)]
        fits[name] = FitFile({}, prices, {"price": measures})
    cells = [Cell("s", "r", name, {}, {"model": name}, fit=name) for name in NOISE]
    cells += [Cell("t", "r", name, {}, {"model": name}, fit=name) for name in ("good", "twin")]
    findings = compare(cells, fits.__getitem__, held_out, seed=0)

    def estimates(row):
        return fits[row.fit].prices["price"].to_numpy()[None]

    return findings, Judge(
        findings.rows, estimates, held_out["price"].to_numpy(), holdout_share=0.2, seed=0
    )


def of(model, metric="rmsle"):
    return {"study": "s", "model": model, "metric": metric}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"of": of("bad"), "published": 0.2}, "reproduced"),
        ({"of": of("bad"), "published": 0.18}, "within noise"),
        ({"of": of("bad"), "published": 0.1}, "not reproduced"),
        ({"of": of("bad", "train_rmsle"), "published": 0.102}, "reproduced"),
        ({"of": of("bad", "train_rmsle"), "published": 0.13}, "not reproduced"),
        ({"of": of("bad", "train_rmsle"), "published": 0.13, "rounded_to": 0.1}, "reproduced"),
        ({"lower": [of("good")], "than": [of("bad")]}, "reproduced"),
        ({"lower": [of("good")], "than": [of("twin")], "published": 0.005}, "within noise"),
        ({"lower": [of("good")], "than": [of("twin")], "published": 0.08}, "not reproduced"),
        ({"lower": [of("good")], "than": [of(None)]}, "within noise"),
        ({"lower": [of("bad")], "than": [of(None)]}, "not reproduced"),
        ({"lower": [of("bad", "train_rmsle")], "than": [of("bad")]}, "reproduced"),
        ({"of": of("good"), "equals": of("twin")}, "within noise"),
        ({"of": of("good"), "equals": of("bad")}, "not reproduced"),
        ({"lower": [of("good")], "than": [of("bad"), of("absent")]}, "not measured"),
    ],
)
def test_verdicts_follow_from_the_prices(compared, claim, verdict):
    assert compared[1].judge(Claim(paper="p", claim="c", assumption="", **claim)).verdict == verdict


def test_a_real_gain_stands_although_its_published_margin_does_not(compared):
    claim = {"lower": [of("good")], "than": [of("bad")], "published": 0.3}
    judged = compared[1].judge(Claim(paper="p", claim="c", assumption="", **claim))
    assert (judged.verdict, judged.margin_verdict) == ("reproduced", "not reproduced")
    assert judged.margin_low < judged.measured < judged.margin_high < 0.3


def test_the_leaderboard_says_who_ties_and_which_axis_mattered(compared):
    findings = compared[0]
    ties = {row.model: row.tied_with_best for row in findings.rows}
    assert ties == {"good": True, "twin": True, "bad": False}
    assert {effect.study: effect.mattered for effect in findings.axis_effects} == {
        "s": True,
        "t": False,
    }
    assert all(row.mae_low < row.mae < row.mae_high for row in findings.rows)


def test_every_shipped_claim_is_measured_by_a_shipped_study():
    cells, _ = expand(load_config(workflow_folder() / "config.yaml"))
    declared = ClaimsFile.read(workflow_folder() / "data/ames/claims.yaml")
    for claim in declared.claims:
        for quantity in filter(None, [claim.of, claim.equals, *claim.lower, *claim.than]):
            found = [c for c in cells if quantity.matches(c.study, c.recipe, c.model, c.params)]
            assert len(found) == 1 or (found and quantity in claim.than), claim.claim
