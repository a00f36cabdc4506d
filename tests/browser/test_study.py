"""A simulated participant, from consent to export: a synthetic voice and a rendered table, with real models."""

import csv
import io
import zipfile

from playwright.sync_api import expect

from tests.browser.support import chromium
from tests.server.wire import PROGRESS_QUESTION, device

STUDY = """\
title = "One trial"
participants = 2
trials = 1
time_limit_s = 600
puzzles = [{ name = "Harbour", picture = "p_harbour", grid = "2x3" }]
practice = { name = "Reef", picture = "p_reef", grid = "2x2" }
conditions = [{ name = "engine", assistant = "local", pause_s = 1 }]
consent = { version = "2", text = "Will you <b>take part</b>?", offer_recording = ["full_audio", "full_video"] }
"""


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def open_session_of(server):
    return next(one["id"] for one in server.get("/api/sessions", open=True) if one["name"].startswith("P01"))


def mark(phone, title, values):
    form = phone.get_by_role("region", name=title)
    for index, value in enumerate(values):
        form.get_by_role("group").nth(index).get_by_role("radio", name=str(value), exact=True).check()
    press(form, "Send")


def enrol(browser, server):
    page = browser.open(server.page_url)
    page.get_by_role("link", name="Studies").click()
    page.get_by_role("region", name="One trial").get_by_role("link", name="Open").click()
    press(page, "New participant")
    press(page, "Freeze and enrol")
    own_path = page.get_by_role("link", name="Open their page here").get_attribute("href")
    phone = browser.open(server.url + own_path, viewport={"width": 390, "height": 800})
    expect(phone.get_by_text("Will you <b>take part</b>?")).to_be_visible()
    for index, choice in enumerate(("Yes", "Yes", "No", "Yes", "Yes", "Yes")):
        phone.get_by_role("radiogroup").nth(index).get_by_role("radio", name=choice).check()
    press(phone, "I agree to take part")
    mark(phone, "About you", ["25 to 34"])
    return page, phone


def preflight(page, server):
    press(page, "Set up the preflight")
    press(page, "Start")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    with device(server, session_id := open_session_of(server)) as glasses:
        glasses.say(PROGRESS_QUESTION)
        glasses.listen()
        server.wait_for_turns(session_id, 1)  # the log is in order, so all that the checks read is there
        checks = server.get(f"/api/participants/{page.url.rpartition('/')[2]}/preflight")
        assert not [check for check in checks if check["verdict"] not in ("ok", "warning")], checks
        press(page, "Sound check")
        assert "sound check" in glasses.listen()
        page.get_by_label("The picture is upright").check()
        page.get_by_label("They heard the sound check").check()
        press(page, "Go on to the practice")
        press(page, "Finish the practice")


def trial(page, server):
    press(page, "Set up trial 1")
    press(page, "Start")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    with device(server, open_session_of(server)) as glasses:
        glasses.say(PROGRESS_QUESTION)
        answer = glasses.listen()
        page.reload()
        expect(page.get_by_role("article", name="Turn 1")).to_contain_text(answer)
        expect(page.get_by_role("timer")).to_contain_text("of 10:00")
        page.keyboard.press("m")
        expect(page.get_by_role("log")).to_contain_text("Marked")
        glasses.say("Thank you.")
        glasses.listen()
        expect(page.get_by_text("How did it end?")).to_be_visible()
        press(page, "Solved")
    return answer


def review(page):
    page.get_by_role("row", name="Trial 1").get_by_role("link", name="Timeline").click()
    expect(page.get_by_label("The question's sound")).to_be_attached()
    expect(page.get_by_role("region", name="Recording").get_by_role("img", name="The wearer's view")).to_be_visible()
    press(page, "Correct the transcript")
    page.get_by_label("What was said").fill("=how far am I")
    press(page, "Save")
    press(page, "Ask again")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.get_by_role("article", name="Asked again")).to_contain_text("Answered")
    page.go_back()


def exported(page):
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("region", name="Usability (SUS)")).to_contain_text("75.0")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    with zipfile.ZipFile(download.value.path()) as archive:
        texts = {name.removesuffix(".csv"): archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    return {name: list(csv.DictReader(io.StringIO(text))) for name, text in texts.items()}


def test_a_participant_goes_from_consent_to_export(server):
    configs = server.log_path.parent / "configs"
    configs.mkdir()
    (configs / "study-one.toml").write_text(STUDY)
    with chromium() as browser:
        page, phone = enrol(browser, server)
        preflight(page, server)
        answer = trial(page, server)
        mark(phone, "Workload", (50, 10, 20, 5, 65, 0))
        mark(phone, "Usability", (4, 2) * 5)
        expect(phone.get_by_text("Thank you for taking part")).to_be_visible()
        page.get_by_label("Closing notes").fill("Liked the short answers.")
        press(page, "Finish the visit")
        review(page)
        tables = exported(page)

    (person,) = tables["participants"]
    (counted,), (turn,) = ([row for row in tables[name] if row["in_results"] == "TRUE"] for name in ("trials", "turns"))
    assert (person["participant"], person["consent_cloud"], float(person["sus"])) == ("P01", "FALSE", 75)
    assert (counted["outcome"], counted["queries"], float(counted["nasa_tlx"])) == ("solved", "1", 25)
    assert counted["protocol_hash"] == server.get("/api/studies/one")["study"]["hash"]
    assert (turn["answer"], turn["frames"], turn["query_corrected"]) == (answer, "5", "'=how far am I")
    assert "how much of" in turn["query"]
    assert "Traceback" not in server.log
