import json

import polars as pl
import pytest

import footfall
from tests.shops import simulated


def test_from_a_log_to_a_model_that_beats_the_baselines(cli, shop, tmp_path):
    files = shop / "access.log", "--shop", shop / "shop.toml", "--catalog", shop / "catalog.csv"
    code, out, err = cli("train", *files, "-o", tmp_path / "m", "--json")
    recalls = {name: it["all"]["recall"]["value"] for name, it in json.loads(out)["held_out"]["models"].items()}
    assert (code, footfall.load(tmp_path / "m").name) == (0, "blend")
    assert recalls["blend"] > max(recalls["most popular"], recalls["recently viewed"])
    assert "100.0% of the" in err and "The goal is basket" in err


def test_the_command_and_python_write_the_same_model(cli, shop, tmp_path):
    code, out, _ = cli("train", shop / "events.csv", "--catalog", shop / "catalog.csv", "-o", tmp_path / "m")
    model = footfall.train(shop / "events.csv", shop / "catalog.csv")
    assert footfall.load(tmp_path / "m").recommend(["category:Protein"]) == model.recommend(["category:Protein"])
    assert code == 0 and "most popular" in out and "recently viewed" in out


def test_options_reach_the_model(cli, shop, tmp_path):
    options = "--model rules --factor 1/50 --min-confidence 5% --window 2 --weight lift --min-sessions 4 --goal next"
    assert cli("train", shop / "events.csv", *options.split(), "-o", tmp_path / "m").code == 0
    expected = {
        "factor": 0.02,
        "min_confidence": 0.05,
        "window": 2,
        "weight": "lift",
        "min_sessions": 4,
        "goal": "next",
    }
    assert footfall.load(tmp_path / "m").options.items() >= expected.items()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name the data"),
        (["missing.csv"], "missing.csv"),
        (["access.log"], "--shop"),
        (["."], "--shop"),
        (["events.csv", "--window", "90d"], "event store"),
        (["events.csv", "--weight", "lift"], "weight is not an option"),
        (["events.csv", "--model", "rules", "--factor", "much"], "--factor"),
        (["events.csv", "--min-sessions", "5000"], "privacy floor"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, shop, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(shop)
    code, out, err = cli("train", *arguments, "-o", tmp_path / "m")
    assert (code, out, list(tmp_path.iterdir())) == (1, "", [])
    assert cause in err


def test_an_input_is_never_overwritten(cli, shop):
    before = (shop / "events.csv").read_bytes()
    assert "one of the inputs" in cli("train", shop / "events.csv", "-o", shop / "events.csv").err
    assert (shop / "events.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda events: events.head(500), "sessions, and that model had 1,200"),
        (lambda events: events.filter(pl.col("event") != "cart"), "no cart events"),
        (lambda events: events.with_columns(pl.col("item_id").str.replace("^[a-j]", "x")), "events found a product"),
    ],
)
def test_broken_data_does_not_replace_a_working_model(cli, shop, tmp_path, damage, cause):
    options = "--catalog", shop / "catalog.csv", "--model", "markov", "-o", tmp_path / "m"
    assert [cli("train", shop / "events.csv", *options).code for _ in range(2)] == [0, 0]
    working = (tmp_path / "m").read_bytes()
    damage(simulated().sessions.to_polars()).write_parquet(broken := tmp_path / "broken.parquet")

    code, _, err = cli("train", broken, *options)
    assert (code, (tmp_path / "m").read_bytes()) == (1, working)
    assert cause in err and "--force" in err
    assert cli("train", broken, *options, "--force").code == 0
    assert (tmp_path / "m").read_bytes() != working


def test_a_forgotten_catalogue_does_not_replace_a_working_model(cli, shop, tmp_path):
    options = shop / "events.csv", "--model", "markov", "-o", tmp_path / "m"
    assert cli("train", *options, "--catalog", shop / "catalog.csv").code == 0
    assert "it has no catalogue" in cli("train", *options).err
    assert "is a model" in cli("evaluate", tmp_path / "m").err


def test_a_catalogue_with_other_ids_is_refused(shop):
    events = simulated().sessions.to_polars().with_columns(pl.col("item_id") + "-x")
    with pytest.raises(footfall.FootfallError, match=r"does not fit the sessions\. 0\.0%"):
        footfall.train(events, shop / "catalog.csv")


def test_categories_that_the_catalogue_lacks_are_named(cli, shop, tmp_path):
    numbered = simulated().sessions.to_polars().with_columns(pl.col("category").str.len_chars().cast(str))
    numbered.write_parquet(tmp_path / "numbered.parquet")
    options = "--catalog", shop / "catalog.csv", "--model", "markov", "-o", tmp_path / "m"
    notes = [cli("train", it, *options).err for it in (shop / "events.csv", tmp_path / "numbered.parquet")]
    assert ["none of the catalogue's categories" in it for it in notes] == [False, True]


def test_the_training_sessions_are_no_test(cli, shop):
    assert "are the training sessions" in cli("evaluate", shop / "events.csv", "--test", shop / "events.csv").err


def test_a_store_and_its_window(cli, shop, tmp_path):
    assert cli("sessions", shop / "access.log", "--shop", shop / "shop.toml", "-o", f"{tmp_path}/store/").code == 0
    options = tmp_path / "store", "--model", "markov", "--json", "-o", tmp_path / "m"
    sizes = [json.loads(cli("train", *options, "--window", days).out)["sessions"] for days in ("3d", "90d")]
    assert 0 < sizes[0] < sizes[1] == 1200
    assert "--window 90d" in cli("train", *options, "--window", "90").err
