import json
import re

from playwright.sync_api import expect
from report.browsing import MARKUP, fits


def test_a_study_is_started_watched_cancelled_resumed_and_exported(server, page):
    page.goto(server.address)
    page.get_by_label("Section").select_option("memcpy_stream")
    assert server.token not in page.url
    page.get_by_label("Size, MB").fill("1")
    page.get_by_label("Sampler").select_option("random")
    page.get_by_text("Parameter values").click()
    page.get_by_label("UNROLL").fill("2, 4")
    page.get_by_role("button", name="Start").click()

    expect(page).to_have_url(re.compile(r"#\d+$"))
    id = int(page.url.rpartition("#")[2])
    expect(page.locator("#title")).to_have_text(f"{id}. memcpy_stream, 1 MB")
    expect(page.locator("#devices")).to_contain_text(f"study {id}")
    ranking = page.locator(".ranking tbody")
    expect(ranking).not_to_have_text(ranking.text_content())

    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(f"#job-{id} .tag")).to_have_text("cancelled")
    total = server.job(id)["progress"]["tried"] + 2
    page.get_by_label("Trials in all").fill(str(total))
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#counts")).to_contain_text(f"finished: {total} tried")
    expect(page.locator(".hero")).to_contain_text("Winner")
    expect(page.locator(".heat .first")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="config.json").click()
    exported = json.loads(download.value.path().read_text())["memcpy_stream"]
    winner = server.http.get(f"/studies/{id}/table").json()[0]
    assert download.value.suggested_filename == "config.json"
    assert (exported["MEMCPY_BS_VAL"], exported["MEMCPY_GS_VAL"]) == (str(winner["BS"]), str(winner["GS"]))
    assert winner["UNROLL"] in (2, 4)
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits(page)
    assert page.errors == []


def test_it_asks_for_the_token_shows_refusals_and_keeps_compiler_messages_text(server, page):
    id = server.submit(section="count", set={"BROKEN": 1}, trials=2)
    page.goto(f"{server.url}/#{id}")
    for token, refusal in (("wrong", "the token is missing or wrong"), (server.token, "")):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("#sign-in .error")).to_have_text(refusal)
    expect(page.locator(".failures summary")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)

    page.reload()
    page.get_by_label("Time", exact=True).fill("soon")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#new .error")).to_contain_text("like 30s")
