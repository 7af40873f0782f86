import numpy as np
import pytest

from housesweep.report.figures.data import data_charts
from housesweep.report.figures.ratios import error_map, ratio_chart
from project import ingested, small_sales


def charts(sales):
    table, schema = ingested(sales)
    return {chart.name: chart.figure for chart in data_charts(table, schema, len(table))}


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_figures_are_legible_in_any_currency(scale, legible):
    sales = small_sales().rename(columns={"area": "living area " * 12, "town": "市" * 40})
    figures = charts(sales.assign(price=sales["price"] * scale))
    assert set(figures) == {"data-blanks", "data-categories", "data-logs", "data-outliers"}
    for figure in figures.values():
        legible(figure)


def test_figures_without_columns_to_show_are_skipped(legible):
    assert set(charts(small_sales()[["id", "rooms", "price"]])) == {"data-logs", "data-outliers"}


def test_a_wide_table_shows_its_most_telling_columns_first(legible):
    sales, generator = small_sales(400), np.random.default_rng(1)
    for number in range(12):
        sales.insert(1, f"noise {number}", generator.choice(["a", "b", "c", None], len(sales)))
    dear = sales["price"] > sales["price"].median()
    sales["pool"] = np.where(dear, generator.choice(["in", "out"], len(sales)), None)
    figures = charts(sales)
    titles = [axes.get_title("left") for axes in figures["data-categories"].axes]
    assert titles[:2] == ["pool", "town"]
    filled, blank = (bars[0].get_width() for bars in figures["data-blanks"].axes[0].containers)
    assert (filled, blank) == (sales["price"][dear].median(), sales["price"][~dear].median())


def test_the_map_puts_each_error_where_it_was_made(legible):
    _, schema = ingested(small_sales(located=True), latitude="lat", longitude="lon")
    places = np.random.default_rng(0).uniform((-122.4, 47.4), (-122.1, 47.7), (20_000, 2))
    north_west = (places[:, 0] < -122.25) & (places[:, 1] > 47.55)
    places[:3] = (0, 0), (np.nan, np.nan), (500, 47.5)
    prices = np.full(len(places), 100.0)
    figure = error_map(places, prices, prices + 20 * north_west, schema).figure
    legible(figure)
    squares = figure.axes[0].images[0].get_array()
    quarter = np.array(squares.shape) // 3
    assert squares[-quarter[0], quarter[1]] == pytest.approx(20)
    assert squares[quarter[0], quarter[1]] == squares[-quarter[0], -quarter[1]] == 0
    assert error_map(places * np.nan, prices, prices, schema) is None


def test_one_wild_estimate_does_not_stretch_the_ratios(legible):
    prices = small_sales(40)["price"].to_numpy()
    figure = ratio_chart(prices, np.append(prices[:-1], 1e12), "price").figure
    legible(figure)
    assert figure.axes[0].get_ylim()[1] < 4
