"""However a file was saved, it gives the same sales, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from housesweep.errors import UserError
from housesweep.tables.formats import limits
from housesweep.tables.formats.read import read_head, read_table, require_columns
from tables.samples import from_file, reasons, sales

SALES = sales()
CLEAN = SALES.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
LINES = BODY.splitlines(keepends=True)


def csv_text(frame: pd.DataFrame = SALES, **options: object) -> str:
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def german() -> str:
    frame = SALES.assign(
        area=[f"{area:,}".replace(",", ".") for area in SALES["area"]],
        price=[f"{price:,} €".replace(",", ".") for price in SALES["price"]],
    )
    return csv_text(frame, sep=";", decimal=",", date_format="%d.%m.%Y")


LAYOUTS: dict[str, Callable[[], str]] = {
    "semicolons": lambda: csv_text(sep=";"),
    "tabs": lambda: csv_text(sep="\t"),
    "pipes": lambda: csv_text(sep="|"),
    "spaces": lambda: csv_text(sep=" "),
    "german": german,
    "crlf": lambda: CLEAN.replace("\n", "\r\n"),
    "cr": lambda: CLEAN.replace("\n", "\r"),
    "no final newline": lambda: CLEAN.rstrip(),
    "separator hint": lambda: "sep=;\n" + csv_text(sep=";"),
    "code fence": lambda: f"```csv\n{CLEAN}```\n",
    "titles": lambda: f"Sales, 2020; all towns,,,,,\n,,,,,\nprice,in dollars\n\n{CLEAN}",
    "group names": lambda: f"Key,,House,,,Result\n{CLEAN}",
    "disclaimer": lambda: f'{HEADER}\n"Some sales are withheld, by law"\n{BODY}',
    "units row": lambda: f"{HEADER}\n,yyyy-mm-dd,,m2,count,USD\n{BODY}",
    "second header": lambda: f"{HEADER}\nPID,DT,TOWN,AREA,NB,AMT\n{BODY}",
    "joined exports": lambda: "".join([HEADER, "\n", *LINES[:30], HEADER, "\n", *LINES[30:]]),
    "empty rows": lambda: "".join(
        [HEADER, "\n", *LINES[:9], ",,,,,\n  \n", *LINES[9:], ",,,,,\n" * 3]
    ),
    "totals": lambda: f"{CLEAN}Total,,,{SALES['area'].sum()},160,{SALES['price'].sum()}\n",
    "subtotal": lambda: "".join([HEADER, "\n", *LINES[:9], ",,Nord Total,,,99000\n", *LINES[9:]]),
    "footnote": lambda: f"{CLEAN}\nSource: the county recorder",
    "padded": lambda: csv_text(quoting=csv.QUOTE_ALL).replace('","', ' " , " '),
    "trailing separator": lambda: CLEAN.replace("\n", ",\n"),
    "trailing separator in rows only": lambda: HEADER + "\n" + BODY.replace("\n", ",\n"),
    "unnamed index": lambda: csv_text(index=True),
    "header one short": lambda: csv_text(index=True, index_label=False),
    "upper-case header": lambda: HEADER.upper().replace(",", " , ") + "\n" + BODY,
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory: pytest.TempPathFactory) -> pd.DataFrame:
    path = tmp_path_factory.mktemp("clean") / "sales.csv"
    path.write_text(CLEAN, encoding="utf-8")
    return from_file(path).sales


def assert_reads_as(path: Path, expected: pd.DataFrame, **options: object) -> None:
    ingested = from_file(path, **options)
    found = ingested.sales.rename(columns=str.lower)[expected.columns]
    pd.testing.assert_frame_equal(found, expected)
    assert ingested.set_aside.empty
    assert [c.name.lower() for c in ingested.schema.predictors] == ["sold", "town", "area", "baths"]


def test_a_clean_file_gives_its_own_values(expected: pd.DataFrame) -> None:
    pd.testing.assert_frame_equal(expected, SALES, check_dtype=False)
    assert list(map(str, expected.dtypes)) == ["str", "datetime64[us]", "str", *["float64"] * 3]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout: str, expected: pd.DataFrame, tmp_path: Path) -> None:
    (tmp_path / "sales.txt").write_bytes(LAYOUTS[layout]().encode())
    assert_reads_as(tmp_path / "sales.txt", expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(
    encoding: str, pack: Callable[[bytes], bytes], expected: pd.DataFrame, tmp_path: Path
) -> None:
    (tmp_path / "sales").write_bytes(pack(german().encode(encoding)))
    assert_reads_as(tmp_path / "sales", expected)


def test_the_encoding_setting(tmp_path: Path) -> None:
    path = tmp_path / "sales.csv"
    path.write_bytes(CLEAN.replace("Süd", "Юг").encode("cp1251"))
    assert "set `encoding`" in from_file(path).notes[0]
    assert "Юг" in set(from_file(path, encoding="windows-1251").sales["town"])
    with pytest.raises(UserError, match="is not utf-8 text"):
        from_file(path, encoding="utf-8")


def test_parquet(expected: pd.DataFrame, tmp_path: Path) -> None:
    typed = SALES.astype({"town": "category", "baths": "float32", "area": "Int16"})
    typed.assign(sold=typed["sold"].dt.tz_localize("Asia/Tokyo")).to_parquet(tmp_path / "sales")
    assert_reads_as(tmp_path / "sales", expected)


def test_a_workbook_with_notes_and_an_offset_table(expected: pd.DataFrame, tmp_path: Path) -> None:
    with pd.ExcelWriter(tmp_path / "sales.xlsx") as book:
        pd.DataFrame({"name": SALES.columns, "means": "it"}).to_excel(book, sheet_name="Notes")
        SALES.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
    assert_reads_as(tmp_path / "sales.xlsx", expected)


def test_two_sheets_of_sales_need_the_setting(expected: pd.DataFrame, tmp_path: Path) -> None:
    with pd.ExcelWriter(tmp_path / "sales.xlsx") as book:
        sales(seed=1).to_excel(book, sheet_name="2020", index=False)
        SALES.to_excel(book, sheet_name="2021", index=False)
    with pytest.raises(UserError, match=r"'2020', '2021'.*--sheet"):
        from_file(tmp_path / "sales.xlsx")
    with pytest.raises(UserError, match="no sheet '2012'"):
        from_file(tmp_path / "sales.xlsx", sheet=2012)
    assert_reads_as(tmp_path / "sales.xlsx", expected, sheet=2021)


def test_a_stored_number_is_never_ambiguous(tmp_path: Path) -> None:
    frame = SALES.assign(baths=1.125 + np.arange(80) % 2, area=SALES["area"].map("{},50".format))
    frame.to_excel(tmp_path / "sales.xlsx", index=False)
    found = from_file(tmp_path / "sales.xlsx", decimal=",").sales
    assert set(found["baths"]) == {1.125, 2.125}
    assert list(found["area"]) == list(SALES["area"] + 0.5)


def test_rows_that_do_not_line_up_are_listed(tmp_path: Path) -> None:
    lines = [*LINES]
    lines[4] = "1,2020-01-01,Nord,1,500,2,300000\n"
    lines[6] = "2,2020-01-01,1500,2,300000\n"
    (tmp_path / "sales.csv").write_text(HEADER + "\n" + "".join(lines), encoding="utf-8")
    assert reasons(from_file(tmp_path / "sales.csv")) == dict.fromkeys(
        [5, 7], "wrong number of cells"
    )


def archive(*names: str, text: str | bytes = CLEAN) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name in names:
            packed.writestr(name, text)
    return content.getvalue()


def workbook() -> bytes:
    content = io.BytesIO()
    SALES.to_excel(content, index=False)
    return content.getvalue()


def as_json(orient: str, **options: object) -> bytes:
    return SALES.to_json(orient=orient, date_format="iso", **options).encode()


CONTAINERS: dict[str, Callable[[], bytes]] = {
    "records": lambda: as_json("records", indent=1),
    "lines": lambda: as_json("records", lines=True),
    "fenced": lambda: b"```json\n// Sales\n%s\n```" % as_json("records"),
    "columns": lambda: as_json("columns"),
    "index": lambda: as_json("index"),
    "split": lambda: as_json("split"),
    "table": lambda: as_json("table"),
    "lists": lambda: json.dumps(SALES.astype({"sold": str}).to_dict("list")).encode(),
    "wrapped": lambda: b'{"count": 80, "result": {"rows": %s}}' % as_json("records"),
    "unix times": lambda: (
        SALES.assign(sold=SALES["sold"].dt.as_unit("ms").astype(int)).to_json().encode()
    ),
    "zip": lambda: archive("export/sales.csv", "readme.txt", "__MACOSX/._sales.csv"),
    "zipped workbook": lambda: archive("sales.xlsx", text=workbook()),
    "bzip2": lambda: bz2.compress(CLEAN.encode()),
    "xz": lambda: lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_containers(kind, expected, tmp_path):
    (tmp_path / "sales").write_bytes(CONTAINERS[kind]())
    assert_reads_as(tmp_path / "sales", expected)


def test_a_features_centre_is_its_place(tmp_path):
    square = [[10, 50], [10.5, 50], [11, 50], [12, 50], [12, 51], [10, 51], [10, 50]]
    shapes = [
        {"type": "Point", "coordinates": [-86.75, 36.125, 9]},
        {"type": "MultiPolygon", "coordinates": [[square]]},
        None,
        {"type": "Polygon", "coordinates": [[[1]]]},
    ]
    row = {"parcel": 12345678901234567891, "rooms": {"beds": 3}}
    features = [{"type": "Feature", "properties": row, "geometry": shape} for shape in shapes]
    (tmp_path / "t").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    columns = read_table(tmp_path / "t").columns
    assert {name: [cells.text(n) for n in range(4)] for name, cells in columns.items()} == {
        "parcel": ["12345678901234567891"] * 4,
        "longitude": ["-86.75", "11", "", ""],
        "latitude": ["36.125", "50.5", "", ""],
        "rooms.beds": ["3"] * 4,
    }


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp949", "거래금액 법정동 역삼동 서초동"),
        ("gbk", "总价 区域 朝阳区 海淀区"),
        ("cp950", "總價 鄉鎮市區 大安區 信義區"),
        ("cp932", "取引価格 市区町村 世田谷区 港区"),
        ("cp1251", "цена район Центральный Южный"),
        ("cp1250", "cena dzielnica Śródmieście Białołęka"),
        ("cp1254", "fiyat ilçe Kadıköy Beşiktaş"),  # noqa: RUF001
        ("cp1253", "τιμή περιοχή Αθήνα Θεσσαλονίκη"),
        ("cp1252", "price town £ £"),
        ("cp1252", "prix ville Besançon Orléans"),
        ("cp1252", "m² town Århus Peña"),
        ("utf-8", "price town € €"),
    ],
)
@pytest.mark.parametrize("rows", [4, 200])
def test_letters_survive(encoding, words, rows, tmp_path):
    price, town, *towns = words.split()
    lines = [f"{price},{town}\n", *(f"{n}500,{towns[n % 2]}\n" for n in range(rows))]
    (tmp_path / "t.csv").write_bytes("".join(lines).encode(encoding))
    assert set(read_table(tmp_path / "t.csv").columns[town].series()) == set(towns)


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = [["town", "price"], ["Nord", 1], [None, 2], [None, 3], ["Süd", 4]]
    for number, row in enumerate(rows, start=3):
        for column, value in enumerate(row, start=2):
            book.active.cell(number, column, value)
    book.active.merge_cells("B4:B5")
    book.save(tmp_path / "t.xlsx")
    towns = read_table(tmp_path / "t.xlsx").columns["town"]
    assert [towns.text(row) for row in range(4)] == ["Nord", "Nord", "", "Süd"]


def test_merged_cells_of_an_opendocument_sheet(tmp_path):
    def cell(text, more=""):
        start = f'<table:table-cell office:value-type="string" {more}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    merged = cell("Nord", 'table:number-rows-spanned="2"')
    towns = [cell("town"), merged, "<table:covered-table-cell/>", cell("Süd")]
    rows = "".join(
        f"<table:table-row>{cell('x' * n + 'y')}{town}</table:table-row>"
        for n, town in enumerate(towns)
    )
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    sheet = f'<table:table table:name="S">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:document-content>"
        )
    assert list(read_table(tmp_path / "t.ods").columns["town"].series()) == ["Nord", "Nord", "Süd"]


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("later", ["plain", '12" walls', 'a "view"', 'ends"'])
def test_a_stray_quote_joins_no_rows(separator, later, tmp_path):
    remarks = ['"Rose cottage', "plain", later, '"Last']
    rows = [f"{n}|{remark}|{n}000\n" for n, remark in enumerate(remarks, start=1)]
    text = "".join(["id|remark|price\n", *rows[: 4 if separator == "\t" else 3]])
    (tmp_path / "t").write_text(text.replace("|", separator))
    found = list(read_table(tmp_path / "t").columns["remark"].series())
    assert found == remarks[: text.count("\n") - 1]


@pytest.mark.parametrize(
    ("last", "is_data"),
    [
        ("Average,,1500,,", True),
        ("Average,Nord,1500,3,250000", True),
        ("Total loss,Nord,1500,3,25000", True),
        ("Count,,1400,,90000", True),
        (",Total,1500,,250000", True),
        ("Total,,,,", False),
        ("Total,,4500,9,750000", False),
        ("Итого,,,,750000", False),
        ("Nord,Total,4500,9,750000", False),
        ("Mean,,1500,3,250000", False),
    ],
)
def test_a_totals_row_is_told_from_a_house(last, is_data, tmp_path):
    rows = ["Good,Nord,1000,2,150000", "Average,Süd,1500,3,250000", "Good,Süd,2000,4,350000"]
    (tmp_path / "t").write_text("\n".join(["condition,town,area,beds,price", *rows, last, ""]))
    assert len(read_table(tmp_path / "t")) == 3 + is_data


@pytest.mark.parametrize("first", ["The Old Rectory Lane,,", "Mill House West,unknown,tbc"])
def test_a_house_of_which_little_is_known_is_no_note(first, tmp_path):
    rows = [f"Rose Cottage {town} Road,1000,3" for town in ("Bath", "York", "Ely", "Hull", "Rye")]
    (tmp_path / "t").write_text("\n".join(["house,area,beds", first, *rows, ""]))
    assert len(read_table(tmp_path / "t")) == 6


REFUSED: dict[str, tuple[Callable[[], bytes], str]] = {
    "empty": (bytes, "is empty"),
    "blank": (lambda: b"\xef\xbb\xbf \n\n", "is empty"),
    "only a hint": (lambda: b"sep=;\n", "is empty"),
    "header only": (HEADER.encode, "no data rows"),
    "no header": (BODY.encode, "Add a header row"),
    "binary": (lambda: np.random.default_rng(0).bytes(5_000), "binary"),
    "zeros": (lambda: bytes(5_000), "binary"),
    "web page": (lambda: b"<!DOCTYPE html><html>Not found</html>", "web page"),
    "zip of two": (lambda: archive("a.csv", "b.csv"), r"2 tables \(a.csv, b.csv"),
    "cut zip": (lambda: archive("a.csv")[:-40], "truncated"),
    "cut JSON": (lambda: SALES.to_json(date_format="iso")[:-40].encode(), "JSON is truncated"),
    "bad JSON line": (lambda: b'{"price": 1}\n{"price": 2}\n\n{price}\n', "line 4: the JSON"),
    "JSON of no table": (lambda: b'[{"price": 1}, 2]', "not a table"),
    "cut text": (lambda: (CLEAN + "00000999,2020-0").encode(), "truncated"),
    "cut gzip": (lambda: gzip.compress(CLEAN.encode())[:-40], "truncated"),
    "cut parquet": (lambda: SALES.to_parquet()[:-40], "truncated"),
    "cut workbook": (lambda: workbook()[:-400], "truncated"),
    "open quote": (
        lambda: f'{HEADER}\n1,2020-01-01,"Nord, West,9,1,9\n{BODY}'.encode(),
        "line 2: a quote",
    ),
    "bare thousands": (
        lambda: "\n".join([HEADER, *(f"{n},2020-01-01,A,9,1,{n},000" for n in range(30))]).encode(),
        "more cells than the header",
    ),
    "misspelt target": (CLEAN.replace("price", "prices").encode, "nearest is 'prices'"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_bad_file_gets_its_cause(kind: str, tmp_path: Path) -> None:
    content, message = REFUSED[kind]
    (tmp_path / "sales.csv").write_bytes(content())
    with pytest.raises(UserError, match=message):
        from_file(tmp_path / "sales.csv")


def test_a_missing_file_and_a_folder(tmp_path: Path) -> None:
    (tmp_path / "sales.csv").touch()
    with pytest.raises(UserError, match=r"no file.*nearest is 'sales.csv'"):
        read_table(tmp_path / "sale.csv")
    with pytest.raises(UserError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
@pytest.mark.parametrize(
    "content", [CLEAN.encode, lambda: gzip.compress(CLEAN.encode()), SALES.to_parquet, workbook]
)
def test_limits(
    limit: str, content: Callable[[], bytes], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "sales").write_bytes(content())
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(UserError, match="which is the limit"):
        read_table(tmp_path / "sales")


def test_a_cell_in_a_far_corner_is_refused_before_the_sheet_loads(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "price", 1
    book.save(tmp_path / "sales.xlsx")
    with pytest.raises(UserError, match="which is the limit"):
        read_table(tmp_path / "sales.xlsx")


def test_the_head_shows_the_columns(tmp_path: Path) -> None:
    sales(2_000).to_csv(tmp_path / "sales.csv", index=False)
    head = read_head(tmp_path / "sales.csv")
    assert len(head) < 500
    assert require_columns(head, [" PRICE ", "Town"]) == ["price", "town"]


def test_repeated_and_similar_names_stay_apart(tmp_path: Path) -> None:
    (tmp_path / "t.csv").write_text('a b,a_b,a b,"Sale\nPrice"\n1,2,3,4\n')
    table = read_table(tmp_path / "t.csv")
    assert list(table.columns) == ["a b", "a_b", "a b (2)", "Sale Price"]
    assert require_columns(table, ["A B", "A_B", "saleprice"]) == ["a b", "a_b", "Sale Price"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    texts=st.lists(st.text("ab é,;|\t\"'\n", max_size=12), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_round_trip(
    texts: list[str], separator: str, tmp_path_factory: pytest.TempPathFactory
) -> None:
    path = tmp_path_factory.mktemp("round") / "t.csv"
    frame = pd.DataFrame({"remark": [f"x{text}x" for text in texts], "price": 1, "area": 2})
    frame.to_csv(path, sep=separator, index=False)
    table = read_table(path, None, ["price"])
    assert list(table.columns["remark"].series()) == list(frame["remark"])


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(start=st.integers(0, len(CLEAN)), length=st.integers(0, 300), junk=st.binary(max_size=4))
def test_damage_gives_sales_or_a_message(
    start: int, length: int, junk: bytes, tmp_path_factory: pytest.TempPathFactory
) -> None:
    path = tmp_path_factory.mktemp("damaged") / "t.csv"
    path.write_bytes(CLEAN.encode()[:start] + junk + CLEAN.encode()[start + length :])
    try:
        ingested = from_file(path)
    except UserError as error:
        assert str(path) in str(error)
    else:
        assert ingested.sales["price"].isin(SALES["price"]).sum() >= 70
