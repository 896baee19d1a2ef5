import bz2
import gzip
import json
import os
import threading
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from xlsxwriter import Workbook

import footfall
from footfall.cli.options import Columns
from footfall.data.event_table import read_event_table, read_sessions, write_sessions
from footfall.data.events import TABLE_OPTIONS
from footfall.data.sessions import Sessions
from footfall.demo.shop import simulate_shop
from footfall.errors import FootfallError

pytestmark = pytest.mark.filterwarnings("ignore:Left out rows", "ignore:Sessions are cut", "ignore:Ids that name")

TIME, EVENT = pl.col("timestamp"), pl.col("event")
GA4_NAMES = {"category": "view_item_list", "view": "view_item", "cart": "add_to_cart"}


def write_csv(events, path, **options):
    events.write_csv(path, **options)


def german_spreadsheet(events, path):
    events = events.with_columns(TIME.dt.strftime("%d.%m.%Y %H:%M:%S"))
    events.columns = ["Session ID", "TIMESTAMP", "Event", "Item Id", "Category"]
    text = events.write_csv(separator=";", line_terminator="\r\n")
    path.write_bytes(f"\ufeffSessions of the shop;;;;\r\n;;;;\r\n{text};;;;\r\n".encode())


def american_spreadsheet(events, path):
    dates = events.with_columns(date=TIME.dt.strftime("%-m/%-d/%Y"), time=TIME.dt.strftime("%-I:%M:%S %p"))
    dates.drop("timestamp").write_csv(path, quote_style="always")


def ga4(events, path):
    flat = events.select(
        event_date=TIME.dt.strftime("%Y%m%d"),
        event_timestamp=TIME.dt.epoch("us"),
        event_name=EVENT.cast(pl.String).replace(GA4_NAMES),
        user_pseudo_id=pl.col("session_id") + ".1700000000",
        ga_session_id="session_id",
        item_id=pl.col("item_id").fill_null("(not set)"),
        item_list_name="category",
    )
    flat.write_csv(path)


def workbook(events, path):
    with path.open("wb") as file, Workbook(file) as book:
        book.add_worksheet("About").write(0, 0, "An export")
        sheet = book.add_worksheet("Events")
        sheet.write(0, 0, "Sessions of the shop")
        numbers = events.with_columns(TIME.dt.replace_time_zone(None), pl.col("session_id").cast(pl.Float64))
        numbers.write_excel(book, sheet, position="B3")


STYLES = {
    "csv": write_csv,
    "tsv": lambda events, path: events.write_csv(path, separator="\t"),
    "gzip": lambda events, path: path.write_bytes(gzip.compress(events.write_csv().encode(), 1)),
    "bzip2": lambda events, path: path.write_bytes(bz2.compress(events.write_csv().encode(), 1)),
    "parquet": lambda events, path: events.write_parquet(path),
    "json lines": lambda events, path: events.write_ndjson(path),
    "json": lambda events, path: events.write_json(path),
    "epoch": lambda events, path: events.with_columns(TIME.dt.epoch("s")).write_csv(path),
    "epoch ms": lambda events, path: events.with_columns(TIME.dt.epoch("ms")).write_csv(path),
    "offset": lambda events, path: events.with_columns(TIME.dt.convert_time_zone("Asia/Kolkata")).write_csv(path),
    "spelled": lambda events, path: events.write_csv(path, separator=";", datetime_format="%a, %-d %B %Y %H:%M:%S GMT"),
    "old mac": lambda events, path: events.write_csv(path, line_terminator="\r"),
    "german": german_spreadsheet,
    "american": american_spreadsheet,
    "ga4": ga4,
    "workbook": workbook,
}


@pytest.fixture(scope="module")
def shop_events():
    events = simulate_shop(visits=150).sessions.to_polars()
    return events.with_columns(TIME.dt.offset_by("20d"))  # past the 12th, so that the order of dates is plain


@pytest.mark.parametrize("style", STYLES)
def test_each_style_gives_the_same_events(style, shop_events, tmp_path):
    STYLES[style](shop_events, tmp_path / "export")
    assert_frame_equal(read_sessions(tmp_path / "export").to_polars(), shop_events)


@pytest.fixture(scope="module")
def merch_events(public_data):
    return Sessions.from_frame(pl.read_csv(public_data / "merch/events.csv.gz", try_parse_dates=True)).to_polars()


@pytest.mark.parametrize("style", STYLES)
def test_each_style_gives_the_same_merch_events(style, merch_events, tmp_path):
    events = merch_events
    if style in ("workbook", "bzip2"):  # writing these is slow
        events = events.head(20_000)
    STYLES[style](events, tmp_path / "export")
    assert_frame_equal(read_sessions(tmp_path / "export").to_polars(), events)


@pytest.fixture
def table(tmp_path):
    def write(text, name="events.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def lists(source, **options):
    events = read_sessions(source, **options).to_polars()
    texts = events.group_by("session_id", maintain_order=True).agg(pl.coalesce("item_id", "category"))
    return dict(texts.iter_rows())


def test_ids_are_text(table):
    assert lists(table("session_id,item_id\n01,007\n1,7\n01,7.0\n")) == {"01": ["007", "7.0"], "1": ["7"]}
    assert lists(table("session_id,item_id\n1.0,7.0\n1.0,8.0\n")) == {"1": ["7", "8"]}
    assert lists(table('session_id,item_id\n1,="007"\n1,\'008\n')) == {"1": ["007", "008"]}
    assert lists(table('session_id,item_id\n1,"10,007"\n1,8\n')) == {"1": ["10007", "8"]}
    assert read_sessions(table("session_id,item_id\n1,cafe\u0301\n1,caf\u00e9\0\n")).items == ["caf\u00e9"]


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pd.DataFrame])
def test_frames_with_floats_and_gaps(kind):
    assert lists(kind({"session_id": [1, 1, 1], "item_id": [7.0, float("nan"), 8.5]})) == {"1": ["7", "8.5"]}


def test_pandas_index_zone_and_mixed_types():
    times = pd.to_datetime(["2025-03-31 14:05", "2025-03-31 14:00"]).tz_localize("Europe/Berlin")
    frame = pd.DataFrame({"Session": pd.array([1, 1], "Int64"), "SKU": ["007", 7.0], "when": times})
    events = read_sessions(frame.set_index("Session")).to_polars()
    assert events.select("item_id", TIME.dt.hour()).rows() == [("7", 12), ("007", 12)]


@settings(max_examples=40)
@given(st.lists(st.text("=+-@'\",;|#\n a1é", min_size=1).filter(lambda text: text == text.strip()), min_size=1))
def test_written_ids_come_back(tmp_path_factory, ids):
    frame = pl.DataFrame({"session_id": ids, "event": "view", "item_id": ids, "category": None})
    sessions, path = Sessions.from_frame(frame), tmp_path_factory.getbasetemp() / "written.csv"
    write_sessions(sessions, path)
    assert_frame_equal(read_sessions(path).to_polars(), sessions.to_polars())


def test_summary_accounts_for_every_row(table):
    rows = "1,1,view,a\n1,2,page_view,\n1,3,AddToCart,a\n1,4,view,\n,5,view,b\n1,,view,c\n1,6,ann@mail.example,d\n"
    header = "session_id,timestamp,event,item_id\n"
    sessions, summary = read_event_table(table(header + rows + "\n" + header))
    assert sessions.to_polars()["event"].to_list() == ["view", "cart"]
    assert (summary.kept, sum(summary.left_out.values())) == (2, 6)
    assert "1 named 'page_view'" in str(summary)
    assert "ann@" not in str(summary)
    with pytest.warns(UserWarning, match="1 without a session id, 1 without a time"):
        read_sessions(table(header + rows))


def test_own_headers_and_event_names(table):
    path = table("Bericht\nBesuch;Artikel;Was\n1;a;gesehen\n1;b;Korb\n")
    options = {"session_column": "besuch", "item_column": "Artikel", "event_column": "Was"}
    events = read_sessions(path, event_names="gesehen=view,korb=cart", **options).to_polars()
    assert events["event"].to_list() == ["view", "cart"]
    with pytest.raises(FootfallError, match=r"named 'gesehen'.*--event-names"):
        read_sessions(path, **options)


def test_events_and_times_are_found_under_any_header(table):
    path = table("session,sku,kind,seen at\n1,b,addtocart,2025-03-31 10:05\n1,a,view,2025-03-31 10:00\n")
    assert read_sessions(path).to_polars().select("event", "item_id").rows() == [("view", "a"), ("cart", "b")]


def test_a_column_of_events_is_found_even_if_most_of_its_names_are_the_shops_own(table):
    path = table("Visit No.,Product No.,What\n1,a,Product Viewed\n1,a,Zoomed\n1,a,Zoomed\n")
    assert read_event_table(path)[1].left_out == {"named 'Zoomed'": 2}


def test_page_views_count_only_where_there_are_no_product_views(table):
    assert lists(table("session,event,sku\n1,page_view,a\n1,click,b\n")) == {"1": ["a"]}
    assert lists(table("session,event,sku\n1,page_view,a\n1,view_item,b\n")) == {"1": ["b"]}


def test_visitors_are_cut_into_sessions_and_forgotten(table):
    rows = [(1800, "ann", "b"), (0, "ann", "a"), (3601, "ann", "c"), (10, "bob", "d")]
    text = "".join(f"{(1_700_000_000 + second) * 1000},{who},view,{item},\n" for second, who, item in rows)
    path = table("timestamp,visitorid,event,itemid,transactionid\n" + text)
    assert lists(path) == {"1": ["a", "b"], "2": ["d"], "3": ["c"]}
    assert lists(table("user_id,item_id\nann,a\nbob,b\nann,c\n")) == {"1": ["a", "c"], "2": ["b"]}


def test_visitors_who_share_a_session_id_stay_apart_but_a_login_splits_nothing(table):
    path = table("user_pseudo_id,ga_session_id,item_id\nann,17,a\nbob,17,b\n,18,c\ncy,18,d\n")
    assert lists(path) == {"17": ["a"], "17#2": ["b"], "18": ["c", "d"]}


def test_guests_are_not_one_visitor(table):
    assert lists(table("session_id,user_id,item_id\nx,guest,a\nx,17,b\n")) == {"x": ["a", "b"]}
    rows = "x,0,a\nx,17,b\ny,0,c\nz,0,d\n"
    assert lists(table("session_id,user_id,item_id\n" + rows)) == {"x": ["a", "b"], "y": ["c"], "z": ["d"]}
    assert lists(table("user_id,item_id\n0,a\n0,b\n1,c\n")) == {"1": ["a", "b"], "2": ["c"]}


class TestGa4:
    @staticmethod
    def event(name, second, place, items, session=1_700_000_000):
        """As BigQuery writes JSON: integers in quotes, and no field that is empty."""
        parameters = [{"key": "page_title", "value": {"string_value": "Shop"}}]
        return {
            "event_timestamp": str((1_700_000_000 + second) * 10**6),
            "event_name": name,
            "event_params": [*parameters, {"key": "ga_session_id", "value": {"int_value": str(session)}}],
            "user_pseudo_id": "123.456",
            "device": {"category": "mobile"},
            "batch_event_index": str(place),
            "items": [{"item_id": item, "item_list_name": "Hats"} for item in items],
        }

    def test_nested_export_in_no_order(self, table):
        events = [
            *[self.event("scroll", 0, 1, "")] * 150,
            self.event("purchase", 2400, 1, "cd"),  # GA4 kept the session alive by events that are not read
            self.event("view_item", 0, 10, "b"),
            self.event("view_item", 0, 9, "a"),
            self.event("view_item_list", 0, 2, "abc"),
            self.event("view_item", 9000, 1, "e", session=1_700_009_000),
        ]
        expected = {"1700000000": ["Hats", "a", "b", "c", "d"], "1700009000": ["e"]}
        assert lists(table("\n".join(map(json.dumps, events)))) == expected
        assert lists(pl.DataFrame(events, infer_schema_length=None)) == expected

    def test_a_row_for_each_parameter_and_product(self, table):
        events = [
            ("view_item_list", 1, "ab"),
            ("view_item_list", 1, "ab"),
            ("view_item", 2, "a"),
            ("purchase", 3, "ab"),
        ]
        rows = [f"u,{at},{name},{key},{item},Hats\n" for name, at, items in events for key in "xy" for item in items]
        header = "user_pseudo_id,event_timestamp,event_name,event_params.key,items.item_id,items.item_list_name\n"
        assert lists(table(header + "".join(rows))) == {"1": ["Hats", "Hats", "a", "a", "b"]}

    def test_its_session_id_alone_is_refused(self, table):
        with pytest.raises(FootfallError, match="Export user_pseudo_id too"):
            read_sessions(table("ga_session_id,item_id\n1700000000,a\n"))


def test_a_list_of_products_in_one_row():
    assert lists(pd.DataFrame({"order_id": [1, 2], "sku": [[7, 8], ["007"]]})) == {"1": ["7", "8"], "2": ["007"]}
    assert lists(pl.DataFrame({"session": "x", "item": [["a", "b"]], "time": [[2, 1]]})) == {"x": ["b", "a"]}
    with pytest.raises(FootfallError, match="differ in length"):
        read_sessions(pl.DataFrame({"session": "x", "item": [["a", "b"]], "time": [[2]]}))


def test_a_category_may_stand_in_the_column_of_products(table):
    events = read_sessions(table("session,event,item\n1,category,Hats\n1,view_item_list,a\n")).to_polars()
    assert events.select("event", "category").rows() == [("category", "Hats")]


def test_comments_and_a_sum_are_no_events(table):
    text = "# Export\nitem_id,session_id\n# March, April, and May\n# 1 Dad Mug,x\nb,x\n2,Total\n"
    assert lists(table(text)) == {"x": ["# 1 Dad Mug", "b"]}


def test_every_sheet_of_events_is_read_and_the_others_are_named(tmp_path):
    sheets = {
        "Jan": {"session": "x", "sku": "a"},
        "Feb": {"SKU": "b", "Session": "y", "note": "!"},
        "Range": {"sku": "c"},
    }
    with Workbook(tmp_path / "book.xlsx") as book:
        for name, row in sheets.items():
            pl.DataFrame(row).write_excel(book, name)
    sessions, summary = read_event_table(tmp_path / "book.xlsx")
    assert sessions.items == ["a", "b"]
    assert "other headers: 'Range'" in str(summary)


def test_newest_first_export_keeps_the_order_within_a_second(table):
    assert lists(table("session,time,sku\n1,20,c\n1,10,b\n1,10,a\n")) == {"1": ["a", "b", "c"]}


class TestSeveralFiles:
    HEADER = "session_id,timestamp,item_id\n"

    def test_a_session_continues_past_midnight_but_not_next_week(self, table):
        first = table(self.HEADER + "x,2025-03-01 23:59,a\ny,2025-03-01 09:00,b\n", "1.csv")
        second = table(self.HEADER + "x,2025-03-02 00:01,c\ny,2025-03-09 09:00,d\n", "2.csv")
        assert lists([first, second]) == {"x": ["a", "c"], "y": ["b"], "y#2": ["d"]}

    def test_files_that_each_count_from_one_stay_apart(self, table):
        paths = [table(self.HEADER + f"1,2025-03-01 09:00,{item}\n", f"{item}.csv") for item in "ab"]
        assert lists(paths) == {"1": ["a"], "1#2": ["b"]}

    def test_a_longer_export_repeats_the_shorter_even_if_both_count_from_one(self, table):
        first = table(self.HEADER + "1,100,a\n1,110,b\n", "1.csv")
        second = table(first.read_text() + "2,120,c\n", "2.csv")
        assert lists([first, second]) == {"1": ["a", "b"], "2": ["c"]}

    def test_without_times_they_stay_apart(self, table):
        paths = [table(f"session_id,item_id\nx,{item}\n", f"{item}.csv") for item in "ab"]
        assert lists(paths) == {"x": ["a"], "x#2": ["b"]}

    def test_overlap_and_the_same_file_count_once(self, table):
        first = table(self.HEADER + "x,100,a\nx,100,a\nx,110,b\n", "1.csv")
        second = table(self.HEADER + "x,110,b\nx,120,c\n", "2.csv")
        assert lists([first, second, first]) == {"x": ["a", "a", "b", "c"]}

    def test_times_in_only_one_are_refused(self, table):
        with pytest.raises(FootfallError, match=r"Only one of .* has times"):
            read_sessions([table(self.HEADER + "x,1,a\n", "1.csv"), table("session_id,item_id\nx,a\n", "2.csv")])


def test_loose_quotes(table):
    text = 'session_id, item_id, note\n1, "a, b", x\n1, 27" tv, "two\nlines"\n1,"Best" mug,z\n'
    assert lists(table(text)) == {"1": ["a, b", '27" tv', '"Best" mug']}
    assert lists(table('session_id\titem_id\n1\t27" tv\n1\tb\n')) == {"1": ['27" tv', "b"]}


@pytest.mark.parametrize(
    ("written", "meant"),
    [('"27\\" tv"', '27" tv'), ('"27" tv"', '27" tv'), ('"size 27""', 'size 27"'), ('27"', '27"'), ('"a\\"', "a\\")],
)
def test_stray_quotes_join_no_rows(table, written, meant):
    text = "session_id,item_id,note\n" + "0,z,\n" * 60_000 + f'1,{written},x\n1,"b",x\n1,{written},x\n'
    assert lists(table(text))["1"] == [meant, "b", meant]


def test_a_file_that_a_browser_unpacked_and_left_its_name(table):
    assert lists(table("session_id,item_id\n1,a\n", "events.csv.gz")) == {"1": ["a"]}


def test_json_fields_may_change_their_type(table):
    rows = [{"session": 1, "sku": 7, "x": {"a": 1}}, {"session": "1", "sku": "007", "x": "a"}]
    assert lists(table("\n\n".join(map(json.dumps, rows)), "events[1].jsonl")) == {"1": ["7", "007"]}


def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["session_id,item_id\n1,a\n"]).start()
    assert lists(pipe) == {"1": ["a"]}


def test_ambiguous_dates_need_an_order(table):
    path = table('Export\nsession_id,timestamp,item_id,note\n1,01/01/2025,a,"two\nlines"\n\n1,03/04/2025,b,\n')
    with pytest.raises(FootfallError, match=r"events.csv, line 6: '03/04/2025' .* --date-order dmy"):
        read_sessions(path)
    assert read_sessions(path, date_order="mdy").to_polars()["timestamp"][1] == datetime(2025, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"session_id,item_id\n", "no rows follow the header"),
        (b"session_id,thing\n1,a\n", "no column of product ids.*'thing'.*--item-column"),
        (b"who,item_id\n1,a\n", "--session-column.*--visitor-column"),
        (b"secret77123,a\nsecret77124,b\n", "needs a header row"),
        (b"session_id,item_id\n1,a\n1,b,c\n", "line 3: the row has more cells"),
        (b'session_id,item_id\n1,a\n1,"b\n1,c\n', "line 3: a quote opens"),
        (b"session_id,item_id\n1,a\n1,caf\xe9\n", "line 3: the text is not UTF-8"),
        ("session_id,item_id\n".encode("utf-16"), "UTF-16"),
        (b"session_id,item_id\n1,a\n1.23457E+15,b\n", "line 3: an id was rounded"),
        (b"session_id,time,item_id\n1,secret77123,a\n", "line 2: cannot read the time in this row"),
        (b"session_id,item_id\n1,a\n,b\n2,c\n,d\n", "line 3: the session id is missing.*fill the ids down"),
        (b"session_id,time,item_id\n1,25-03-14 10:30,a\n1,25-03-15 10:30,a\n", "line 2: .* the year first"),
        (b"session_id,time,item_id\n1,10:30,a\n", "no column named 'date'"),
        (b'{"session_id": 1, "item_id": 2}\n{"session_id": 1, "it', "line 2: this is not valid JSON"),
        (b"PAR1 and no more", "Parquet file that is cut short"),
        (b"PK\x03\x04 and no more", "damaged or locked workbook"),
        (gzip.compress(b"session_id,item_id\n" + b"1,a\n" * 200_000, mtime=0)[:-20], "cut short"),
        (b'192.0.2.1 - - [03/Mar/2025:00:01:37 +0000] "GET /secret HTTP/1.1" 200 5\n', "access log.*--shop"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_a_message_that_quotes_no_visitor(table, content, message):
    with pytest.raises(FootfallError, match=message) as refusal:
        read_sessions(table(content))
    assert "secret" not in str(refusal.value).rpartition("events.csv")[2]


def test_long_ids_are_refused_only_if_they_were_rounded(table, tmp_path):
    ids = ["1234567890123456789", "1234567890123450000"]
    assert list(lists(table(f"session_id,item_id\n{ids[0]},a\n{ids[1]},b\n"))) == ids
    pl.DataFrame({"session_id": [float(ids[0])], "item_id": "a"}).write_excel(tmp_path / "book.xlsx")
    for path in (tmp_path / "book.xlsx", table(f"session_id,item_id\n{ids[1]},a\n")):
        with pytest.raises(FootfallError, match="2: an id was rounded"):
            read_sessions(path)
    with pytest.raises(FootfallError, match="row 2: an id was rounded"):
        read_sessions(pl.DataFrame({"session_id": [1.0, 1.2345678901234567e18], "item_id": "a"}))


def test_python_warns_of_whatever_is_lost_or_cut():
    frame = pl.DataFrame({"session_id": [1, 1, 1], "item_id": list("abc"), "action": ["view", "like", "view"]})
    for read in (footfall.read_sessions, lambda it: footfall.mine(it, 1)):
        with pytest.warns(UserWarning, match="1 named 'like'"):
            read(frame)
    customers = pl.DataFrame({"customer_id": [1, 1], "item_id": ["a", "b"], "date": ["2025-01-01", "2025-01-02"]})
    with pytest.warns(UserWarning, match="name their column as the session column"):
        assert len(footfall.read_sessions(customers)) == 2
    assert len(footfall.read_sessions(customers, session_column="customer_id")) == 1


def test_lists_of_events_are_sessions():
    sessions = footfall.read_sessions([["category:Hats", "cap", "cart:cap"], [], [7, "a:b"]])
    assert sessions.to_polars().rows() == [
        ("0", "category", None, "Hats"),
        ("0", "view", "cap", None),
        ("0", "cart", "cap", None),
        ("2", "view", "7", None),
        ("2", "view", "a:b", None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Order ID,Customer ID,Order Date,SKU\n1,9,2025-03-01,a\n1,9,2025-03-01,b\n2,9,2025-03-01,c\n3,,2025-03-02,d",
        "Name,Created at,Lineitem sku\n#1,2025-03-01,a\n#1,2025-03-01,b\n#2,2025-03-01,c\n#3,2025-03-02,d",
    ],
)
def test_an_order_is_a_session_whoever_placed_it(tmp_path, text):
    (path := tmp_path / "orders.csv").write_text(text)
    assert footfall.read_sessions(path).offsets.tolist() == [0, 2, 3, 4]


def test_categories_dates_and_blank_events_can_be_named(tmp_path):
    (path := tmp_path / "e.csv").write_text(
        "session;Tag;Zeit;event;sku;Gruppe\n1;02.03.2025;00:01;;cap;\n1;01.03.2025;23:59;category;;Hats"
    )
    with pytest.raises(FootfallError, match="--category-column"):
        footfall.read_sessions(path)
    named = {"category_column": "Gruppe", "date_column": "Tag", "time_column": "Zeit", "event_names": "=view"}
    events = footfall.read_sessions(path, **named).to_polars()
    assert events.select("item_id", "category").rows() == [(None, "Hats"), ("cap", None)]


def test_the_options_of_a_table_are_listed_whole():
    assert set(footfall.read_sessions.__kwdefaults__) == set(TABLE_OPTIONS) == set(vars(Columns()))
