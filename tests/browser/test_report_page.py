"""report.html in Chromium. `make test-browser` installs that."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from releases import MANIFEST, Project, save_samples, tagger

HOSTILE = "</td></title></svg><img src=x onerror=alert(1)><script>document.title='x'</script>\"'&amp;"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENNPU_HOME", str(tmp_path / "home"))
    return Project(tmp_path)


@pytest.fixture
def opened(browser, project):
    """Opens the report. Any other request, and anything on the console, fails the test."""
    page, seen = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda request: seen.append(request.url))
    page.on("console", lambda message: seen.append(message.text))
    address = (project.out / "report.html").as_uri()

    def open_report():
        page.goto(address)
        return page

    yield open_report
    assert seen == [address]


def rows_of(page, section):
    return [row.locator("td, th").all_inner_texts() for row in page.locator(f"#{section} tr").all()]


def test_the_page_opens_with_the_verdict_and_shows_the_rest_in_order(project, opened):
    project.release()
    page = opened()
    assert page.inner_text("body").startswith("The release passed 19 checks. 1 more could not be judged.")
    parts = sorted(page.locator("body > *").all(), key=lambda part: part.bounding_box()["y"])
    order = ["verdict", "coverage", "machines", "sizes", "repairs", "accuracy", "layers", "checks"]
    assert [part.get_attribute("id") for part in parts] == order

    precompiled, compiles = (bar.bounding_box()["width"] for bar in page.locator("#coverage .bar div").all())
    assert precompiled / compiles == pytest.approx(92 / 8, rel=0.02)
    assert rows_of(page, "machines")[:3] == [
        ["Machine", "Laptops", "tagger", "sizer"],
        ["lunar-lake@32.0.100.4512", "90", "precompiled *", "precompiled *"],
        ["lunar-lake@1.32.1 with 3 tiles", "8", "compiles", "compiles"],
    ]
    assert rows_of(page, "sizes")[1][3].startswith("unknown time")
    assert '"size"' in rows_of(page, "repairs")[1][1]
    heights = [bar.bounding_box()["height"] for bar in page.locator("#layers svg").first.locator("rect").all()]
    errors = [layer["error"] for layer in project.report["models"][0]["layers"]["layers"]]
    assert len(heights) == 3
    assert np.argsort(heights).tolist() == np.argsort(errors).tolist()
    assert "The times are unknown" in page.inner_text("#layers")

    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_failure_and_its_reason_are_on_the_first_screen(project, opened):
    project.release()
    project.edit("size_mib = 1", "size_mib = 0.01")
    project.release("--baseline", "release/report.json", status=1)
    page = opened()
    assert page.inner_text("h1").startswith("The release failed 1 of")
    reason = page.locator("#verdict").get_by_text("and the budget is 0.01").bounding_box()
    assert reason["y"] + reason["height"] < page.viewport_size["height"]
    assert ["tagger", "check budget size_mib", "passed", "failed"] in rows_of(page, "changes")


def test_names_from_a_model_and_an_inventory_stay_text(project, opened):
    model = tagger(names=(HOSTILE, "logits"))
    for node in model.get_ordered_ops():
        node.set_friendly_name(node.get_friendly_name() + HOSTILE + "\uffff")
    project.save("tagger", model)
    save_samples(project.folder, model, [4, 4, 8])
    project.manifest.write_text(MANIFEST.replace('hidden = "cosine >= 0.99", ', "").replace("sizer]", '"a&b\'"]'))
    with open(project.folder / "laptops.csv", "ab") as inventory:
        inventory.write(b"<b id=x>\x1b\xff</b>,<i>,,1\n")
    project.release(status=1)
    page = opened()
    assert page.locator("img, script, #x, i").count() == 0
    assert page.title() == "OpenNPU release"
    assert rows_of(page, "accuracy")[1][2] == HOSTILE
    assert any(HOSTILE in tooltip for tooltip in page.locator("#layers rect title").all_text_contents())
    assert r"<b id=x>\x1b\xff</b>" in page.inner_text("#coverage")
    names = [case.get("name") for case in ElementTree.parse(project.out / "junit.xml").iter("testcase")]
    assert f"difference of {HOSTILE} [1,4,32]" in names
