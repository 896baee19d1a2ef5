import gzip

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import footfall
from footfall.data.feeds import read_catalog, read_feed, write_catalog
from footfall.demo.shop import simulate_shop
from footfall.errors import FootfallError

MERCHANT_ITEM = """<{tag}><g:id>tee-{colour}</g:id><title>Trail Tee - {colour}</title>{link}
<description><![CDATA[<p>Soft</p>]]></description><g:image_link>https://shop.example/{colour}.jpg</g:image_link>
<g:price>{price} EUR</g:price><g:availability>{stock}</g:availability><g:gtin>40123456789{price}</g:gtin>
<g:item_group_id>tee</g:item_group_id><g:brand>Kestrel &amp; Co</g:brand><g:color>{colour}/Grey</g:color>
<g:product_type>Apparel &gt; Tees</g:product_type><g:product_type>Sale&gt;Summer</g:product_type>
<g:shipping><g:country>DE</g:country><g:price>4.90 EUR</g:price></g:shipping>
<g:product_detail><g:attribute_name>Fit</g:attribute_name><g:attribute_value>Slim</g:attribute_value></g:product_detail>
</{tag}>"""
VARIANTS = [("Red", 25, "out_of_stock"), ("Blue", 29, "in stock")]
MERCHANT_TSV = (
    "id\ttitle\tdescription\tlink\timage link\tprice\tavailability\tgtin\titem_group_id\tbrand\tproduct_type\tcolor"
    "\tproduct_detail\tshipping(country:price)\n"
) + "".join(
    f'tee-{colour}\tTrail Tee - {colour}\tA 28" tee\thttps://shop.example/p/{colour}?v=1'
    f"\thttps://shop.example/{colour}.jpg"
    f"\t{price} EUR\t{stock}\t4012\ttee\tKestrel & Co\tApparel > Tees,Sale > Summer\t{colour}/Grey\t:Fit:Slim\tDE:5\n"
    for colour, price, stock in VARIANTS
)


def merchant_xml(tag, link, document):
    url = "https://shop.example/p/{}?v=1"
    items = [
        MERCHANT_ITEM.format(tag=tag, colour=colour, price=price, stock=stock, link=link.format(url.format(colour)))
        for colour, price, stock in VARIANTS
    ]
    return '<?xml version="1.0"?>' + document.format('xmlns:g="http://base.google.com/ns/1.0"', "".join(items))


RSS = merchant_xml("item", "<link>{}</link>", "<rss {}><channel><title>Shop</title>{}</channel></rss>")
ATOM = merchant_xml("entry", '<link href="{}"/>', '<feed xmlns="http://www.w3.org/2005/Atom" {}>{}</feed>')


@pytest.fixture
def feed(tmp_path):
    def write(content):
        (tmp_path / "feed").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "feed"

    return write


def products(source):
    rows = read_catalog(source).frame.to_dicts()
    return {row.pop("item_id"): {name: value for name, value in row.items() if value is not None} for row in rows}


@pytest.mark.parametrize("content", [RSS, ATOM, gzip.compress(RSS.encode(), mtime=0), MERCHANT_TSV], ids=range(4))
def test_google_merchant(feed, content):
    assert products(feed(content)) == {
        "tee": {
            "title": "Trail Tee",
            "url": "https://shop.example/p/Red?v=1",
            "image": "https://shop.example/Red.jpg",
            "category": ["Apparel > Tees", "Sale > Summer"],
            "brand": "Kestrel & Co",
            "price": 29,
            "in_stock": True,
            "variant_ids": ["tee-Red", "tee-Blue", "Blue"],
            "color": ["Red", "Grey", "Blue"],
            "fit": ["Slim"],
        }
    }


def test_an_entrys_own_id_and_freely_named_details_displace_nothing(feed):
    details = "".join(
        f"<g:product_detail><g:attribute_name>{name}</g:attribute_name><g:attribute_value>0</g:attribute_value>"
        "</g:product_detail>"
        for name in ("Product ID", "Quantity")
    )
    entry = f"<id>urn:entry:1</id><g:id>A1</g:id><g:product_type><![CDATA[A &gt; B &amp; C]]></g:product_type>{details}"
    found = products(feed(f'<feed xmlns:g="http://base.google.com/ns/1.0"><entry>{entry}</entry></feed>'))
    assert found == {"A1": {"category": ["A > B & C"], "product_id": ["0"], "quantity": ["0"]}}


@pytest.mark.parametrize(
    ("dates", "price"),
    [
        ("", 5),
        ("2016-02-24T13:00-0800/2099-02-27T15:30-0800", 5),
        ("2016-02-24T13:00-0800/2016-02-29T15:30-0800", 9),
        ("2098-02-24/2099-02-27", 9),
        ("24.02.2016/28.02.2016", 9),
    ],
)
def test_a_sale_price_holds_within_its_dates(feed, dates, price):
    text = f"id\tprice\tsale_price\tsale_price_effective_date\na\t9.00 USD\t5.00 USD\t{dates}\n"
    assert products(feed(text))["a"]["price"] == price


def test_a_feed_of_many_chunks_loses_no_item(feed):
    items = "".join(f"<item><id>{n}</id><title>Product {n}</title></item>" for n in range(5000))
    frame = read_catalog(feed(f"<rss><channel>{items}</channel></rss>")).frame
    assert frame.select("item_id", "title").rows() == [(str(n), f"Product {n}") for n in range(5000)]


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Body (HTML),Vendor,Product Category,Type,Tags,Option1 Name,Option1 Value,Variant SKU,"
        "Variant Inventory Tracker,Variant Inventory Qty,Variant Price,Image Src,Status",
        "URL handle,Title,Description,Vendor,Product category,Type,Tags,Option1 name,Option1 value,SKU,"
        "Inventory tracker,Inventory quantity,Price,Product image URL,Status",
    ],
)
def test_shopify(feed, header):
    rows = """,Allergens (product.metafields.custom.allergens)
whey,Whey,"<p>Two
lines</p>",Kestrel,Health > Nutrition,Powders,"new, bulk",Size,1 kg,'0071,shopify,0,30.00,a.jpg,active,milk; soy
whey,,,,,,,,2 kg,W2,shopify,4,55.00,b.jpg,,
whey,,,,,,,,,,,,,c.jpg,,
mug,Mug,,Kestrel,Uncategorized,,,Title,Default Title,,shopify,0,8.00,,active,
mug,,,,,,,,,,,,,d.jpg,,
cap,Cap,,,,,,Title,Default Title,,,0,9.00,,active,
new,New,,,,,,Title,Default Title,,,0,9.00,,draft,
vip,Vip,,,,,,Title,Default Title,,,0,9.00,,unlisted,
"""
    found = products(feed(header + rows))
    assert found["whey"] == {
        "title": "Whey",
        "url": "/products/whey",
        "image": "a.jpg",
        "category": ["Powders", "Health > Nutrition"],
        "brand": "Kestrel",
        "price": 55,
        "in_stock": True,
        "variant_ids": ["0071", "W2"],
        "tags": ["new", "bulk"],
        "size": ["1 kg", "2 kg"],
        "allergens": ["milk", "soy"],
    }
    assert [found[handle]["in_stock"] for handle in ("mug", "cap", "new", "vip")] == [False, True, False, False]
    assert (found["mug"]["title"], found["mug"].get("category")) == ("Mug", None)


def test_woocommerce(feed):
    text = (
        "\ufeffID,Type,SKU,Name,Published,Description,Date sale price ends,In stock?,Sale price,Regular price,"
        "Categories,Images,Parent,Attribute 1 name,Attribute 1 value(s)\n"
        '12,variation,H-R,Hoodie - Red,1,,,1,"39,50",45,,,H,Colour,Red\n'
        '11,variable,H,B&amp;W Hoodie,1,Warm,,1,,,"Wear > Tops, Hats\\, Caps &amp; More","a.jpg, b.jpg",,'
        'Colour,"Red, Blue"\n'
        "13,variation,,Hoodie - Blue,1,,2020-01-31 23:59:59,0,10,45,,,id:11,Colour,Blue\n"
        "15,variation,,Hoodie - Old,0,,,1,,3,,,H,,\n"
        "14,simple,,Draft,'-1,,,1,,5,Uncategorized,,,,\n"
    )
    found = products(feed(text))
    assert found["11"] == {
        "title": "B&W Hoodie",
        "url": "/?post_type=product&p=11",
        "image": "a.jpg",
        "category": ["Wear > Tops", "Hats, Caps & More"],
        "price": 39.5,
        "in_stock": True,
        "variant_ids": ["12", "13", "15", "H-R", "H", "bw-hoodie"],
        "colour": ["Red", "Blue"],
    }
    assert (list(found), found["14"]["in_stock"]) == (["11", "14"], False)


def test_woocommerce_with_few_columns_or_translated_headers(feed):
    assert list(products(feed("ID,Type,Name,Parent\n1,variable,Tee,\n2,variation,Tee - S,id:1\n"))) == ["1"]
    more = "".join(f",Spalte {letter}" for letter in "abcdefghijklmnopqrst")
    with pytest.raises(FootfallError, match="translated headers"):
        read_catalog(feed(f"ID,Typ,Artikelnummer{more}\n1,variable,T\n2,variation,T-S\n"))


@pytest.mark.parametrize("header", ["Handle,Title,Variant Price", "ID,Name,Regular price,Parent", "id,title,price"])
def test_no_format_takes_a_sum_for_a_product_or_markup_for_a_title(feed, header):
    (found,) = products(feed(f"{header}\n1,<b>Tee</b><br>Red,5\nTotal,,5\n")).values()
    assert found["title"] == "Tee Red"


def test_a_parent_named_by_its_sku(feed):
    found = products(feed("id,sku,parent_sku,name\n1,T,,Tee\n2,T-S,T,Small tee\n"))
    assert found == {"1": {"title": "Tee", "variant_ids": ["2", "T", "T-S"]}}


def test_products_known_only_by_name(feed):
    assert products(feed("Product,Price incl. VAT\nCap,5\n")) == {"Cap": {"title": "Cap", "price": 5}}
    assert "ids are taken from 'Product'" in str(read_feed(feed("Product\nCap\n"))[1])
    assert products(feed("Product,Product No.\nCap,5\n")) == {"5": {"title": "Cap"}}


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("stock", "Only 3 left", "Out of stock (back in 2 weeks)"),
        ("stock", "0.5", "0,00"),
        ("stock", "5 (2 reserved)", "\u22121"),
        ("available", "In stock now", '"No, from 3 May"'),
        ("availability", "auf Lager", "nicht auf Lager"),
        ("status", "Active", "Discontinued"),
        ("Active", "TRUE", "0"),
    ],
)
def test_words_for_stock(feed, header, yes, no):
    found = products(feed(f"id;{header}\na;{yes}\nb;{no}\n"))
    assert [product.get("in_stock", True) for product in found.values()] == [True, False]


def test_plain_table_as_a_person_keeps_it(feed):
    text = (
        "Our range;;\n\nProduct ID;SKU;Name;Category;Subcategory;Price (€);Stock;Description;EAN;Allergens;Skin Type\n"
        "007;A-1;Balm;Care;Lips;1.299,00 €;0;Soft;4001;nuts (almond, hazel), soy;dry, flaky\n;;;;;12\n"
    )
    _, summary = read_feed(feed(text))
    assert products(feed(text)) == {
        "007": {
            "title": "Balm",
            "category": ["Care > Lips"],
            "price": 1299,
            "in_stock": False,
            "variant_ids": ["A-1"],
            "allergens": ["nuts (almond, hazel)", "soy"],
            "skin_type": ["dry, flaky"],
        }
    }
    assert (summary.ignored, summary.rows_without_id) == (["Description", "EAN"], 1)


def test_pandas_frame_with_lists_and_float_ids():
    frame = pd.DataFrame({"item_id": [7.0, 8.0], "price": [1.299, None], "tags": [["a, b"], None]})
    assert products(frame) == {"7": {"price": 1.299, "tags": ["a, b"]}, "8": {}}


@pytest.mark.parametrize("name", ["catalog.csv", "catalog.tsv.gz", "catalog.parquet", "catalog.xlsx"])
def test_a_written_catalogue_reads_back(name, feed, tmp_path):
    awkward = RSS.replace("Trail", "=Trail").replace(">Fit<", ">Quantity<")
    for catalog in (simulate_shop(visits=1).catalog, read_catalog(feed(awkward))):
        write_catalog(catalog, tmp_path / name)
        assert_frame_equal(read_catalog(tmp_path / name).frame, catalog.frame)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,price\nCap,5\n", "no column of product ids"),
        ("item_id,price\n", "no products"),
        ("item_id,price\na,5\nb,1.299\n", r"line 3: the price '1.299' .* two decimals"),
        ("item_id,in_stock\na,yes\nb,perhaps\n", "line 3: cannot tell from 'perhaps'"),
        (RSS.replace("29 EUR", "2 for 9"), "item 2: cannot read the price"),
        (RSS[:-30], "not well-formed XML"),
        ("<html><body>Log in</body></html>", "no <item>"),
        ('<!DOCTYPE rss [<!ENTITY shop "Shop">]><rss><item><id>&shop;</id></item></rss>', "declares XML entities"),
    ],
    ids=range(8),
)
def test_bad_feeds_get_a_message(feed, content, message):
    with pytest.raises(FootfallError, match=message):
        read_catalog(feed(content))


def test_the_command_writes_prints_and_spares_the_feed(cli, feed, tmp_path):
    output = tmp_path / "catalog.csv"
    outcome = cli("catalog", feed(RSS), "-o", output)
    assert "1 products from 2 rows (Google Merchant feed)" in outcome.err
    assert cli("catalog", feed(RSS)).out == output.read_text()
    assert "one of the inputs" in cli("catalog", output, "-o", output).err


def test_a_spreadsheet_with_errors_a_sum_and_a_remark(feed):
    text = "item_id,brand,price\na,Blue Ox,#DIV/0!\nb,BLUE OX,\uff12\nc,Blue\u00a0Ox,3\nd,,\nTotal,,5\nAs of March,,\n"
    assert products(feed(text)) == {
        "a": {"brand": "Blue Ox"},
        "b": {"brand": "Blue Ox", "price": 2},
        "c": {"brand": "Blue Ox", "price": 3},
        "d": {},
    }


def test_the_price_is_that_of_a_variant_which_can_be_ordered():
    variants = {"id": list("abcd"), "item_group_id": list("TTUU"), "price": [5, 25, 7, 9], "in_stock": [0, 1, 0, 0]}
    assert footfall.read_catalog(pl.DataFrame(variants)).frame["price"].to_list() == [25, 7]


def test_wordpress_slugs_in_other_languages_and_of_a_second_product_of_one_name():
    names = {"ID": ["9", "3", "4"], "Name": ["Cap", "Cap", "Große Müsli Sølv"]}
    export = pl.DataFrame(names).with_columns(pl.lit("1").alias(it) for it in ("Published", "Regular price"))
    assert [set(it) for it in footfall.read_catalog(export).frame["variant_ids"]] == [
        {"cap-2"},
        {"cap"},
        {"grosse-musli-solv", "grosse-muesli-solv", "grosse-musli-soelv"},
    ]
