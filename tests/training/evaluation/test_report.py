import base64
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

from tests.training.evaluation import made_up
from training.evaluation.held_out import evaluate
from training.evaluation.report import write_evaluation
from training.evaluation.results import Evaluation, Gate
from training.split import Split


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed((folder / "evaluation.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_is_self_contained_and_names_stay_text(tmp_path):
    labels = ["<b>wet</b> & co", r"_$\dry$ é"]
    dataset = made_up.trial(labels, days=5)
    ballots = made_up.ballots(dataset, rgb=lambda sample: sample.label)
    split = Split([], [], dataset.samples)
    write_evaluation(tmp_path, evaluate(made_up.bundle(dataset), dataset, split, ballots))

    page = Page(tmp_path)
    assert "b" not in page.tags
    assert set(labels) <= set(page.texts)
    assert "commonest class gives\n50.0\xa0%" in "".join(page.texts)
    assert "Simulated plants" in "".join(page.texts)
    assert all(address.startswith("data:image/svg+xml;base64,") for address in page.addresses)
    plots = [ElementTree.XML(base64.b64decode(each.split(",")[1])) for each in page.addresses]
    assert set(labels) <= {text for plot in plots for text in plot.itertext()}
    saved = json.loads((tmp_path / "evaluation.json").read_bytes())
    assert saved["tables"]["scores"]["rows"]["accuracy"]["1 day"]["value"] == 1


def test_a_refusal_is_written_even_with_nothing_measured(tmp_path):
    gate = Gate("chance", False, "add plants")
    write_evaluation(tmp_path, Evaluation(failed_gates=["chance"], gates=[gate]))
    assert json.loads((tmp_path / "evaluation.json").read_bytes())["failed_gates"] == ["chance"]
    assert {"No bundle was written. Failed gates: chance.", "add plants"} <= set(
        Page(tmp_path).texts
    )
