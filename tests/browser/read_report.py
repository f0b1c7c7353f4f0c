"""Open a report in Chromium, use it, and print what a reader would have seen as JSON."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page, sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
MIDDLE_OF_A_PATH = """path => {
  const middle = path.getPointAtLength(path.getTotalLength() / 2);
  const { x, y } = middle.matrixTransform(path.getScreenCTM());
  return [x, y];
}"""


def tip_over(page: Page, target: Locator) -> str:
    target.hover()
    return page.inner_text("#tip")


def tip_over_the_busiest_link(page: Page) -> str:
    link = page.locator("#map path").last
    page.locator("#map").scroll_into_view_if_needed()
    page.mouse.move(*link.evaluate(MIDDLE_OF_A_PATH))
    return page.inner_text("#tip")


def read(page: Page) -> dict[str, Any]:
    seen: dict[str, Any] = {
        "text": page.inner_text("body"),
        "links": page.locator("#map path").count(),
        "router": tip_over(page, page.locator("#map circle").first),
        "link": tip_over_the_busiest_link(page),
        "ranks": [tip_over(page, canvas) for canvas in page.locator("canvas").all()],
        "waits": page.locator("#waits tbody tr").all_inner_texts(),
        "runs": page.locator("option").all_inner_texts(),
    }
    page.get_by_label("time").fill("0")
    return seen | {"first_link": tip_over_the_busiest_link(page)}


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is missing; run `make tools`")
    address, faults = Path(sys.argv[1]).resolve().as_uri(), list[str]()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(address)
        print(json.dumps(read(page) | {"faults": faults}))


if __name__ == "__main__":
    main()
