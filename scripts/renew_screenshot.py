"""Renews the README's picture of a report: `python scripts/renew_screenshot.py [SAMPLE]`.

It needs the `dev` extra, and Chromium on the path.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from cgli_allennlp import Analyzer, Failure
from cgli_allennlp.report.analysis import analysis_section
from cgli_allennlp.report.html import page

ROOT = Path(__file__).parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", nargs="?", type=Path, default=ROOT / "samples/traybake.md")
    parser.add_argument("--output", "-o", type=Path, default=ROOT / "docs/report.png")
    options = parser.parse_args()
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        parser.error("Chromium is not on the path. Install it.")
    (analysis,) = Analyzer().analyze_many([options.sample])
    if isinstance(analysis, Failure):
        parser.error(analysis.error)
    # The subtitle is the sample's path on this computer.
    html = page([replace(analysis_section(analysis), subtitle="")])
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        tab = browser.new_page(viewport={"width": 1100, "height": 300}, device_scale_factor=1.5)
        tab.set_content(html)
        tab.screenshot(path=options.output, full_page=True)
    print(options.output)


if __name__ == "__main__":
    main()
