"""How soon `cgli check` and `cgli lsp` answer, and in how much memory, beside an earlier commit's command.

Run it with `make bench`, on a machine that does nothing else.
"""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from release import RELEASE, ROOT, unpack_release

RECIPE = (ROOT / "samples/traybake.md").read_text()
REPEATS = 5
FOLDER_SIZE = 100
CGLI = [sys.executable, "-c", "from cgli_allennlp.cli.app import main; main()"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def edited(number: int) -> str:
    """Returns the recipe with a step of its own, so that no cache has seen it."""
    return RECIPE.replace("## Method\n\n1. ", f"## Method\n\n1. Wait for {number + 2} minutes. ")


def check(tree: Path, path: Path) -> Cost:
    started = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(tree)}
    process = subprocess.Popen([*CGLI, "check", path], env=environment, cwd=tree, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1, "The sample has mistakes, which the check should find."
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)


async def editor_seconds(file: Path) -> list[float]:
    """Times each edit until its findings arrive, which includes the wait for typing to stop."""
    client, published, seconds = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(*CGLI, "lsp", cwd=ROOT)
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    opened = types.TextDocumentItem(file.as_uri(), "markdown", 0, RECIPE)
    client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
    await published.get()
    for version in range(1, REPEATS + 1):
        started = time.perf_counter()
        document = types.VersionedTextDocumentIdentifier(version, file.as_uri())
        changes = [types.TextDocumentContentChangeWholeDocument(edited(version))]
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        assert (await published.get()).diagnostics
        seconds.append(time.perf_counter() - started)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return seconds


def main(scratch: Path) -> None:
    assert edited(0) != RECIPE
    os.environ["CGLI_CACHE"] = str(scratch / "cache")
    released, folder = scratch / "released", scratch / "recipes"
    released.mkdir()
    folder.mkdir()
    unpack_release(released)
    for number in range(FOLDER_SIZE):
        (folder / f"{number}.md").write_text(edited(number))
    file = folder / "0.md"
    for tree, path in ((released, file), (ROOT, folder)):
        subprocess.run([sys.executable, "-m", "compileall", "-q", tree / "cgli_allennlp"], check=True)
        check(tree, path)

    rounds = []
    for repeat in range(REPEATS):
        file.write_text(edited(FOLDER_SIZE + repeat))
        costs = {RELEASE: check(released, file), "A new file": check(ROOT, file)}
        costs["An unchanged file"] = check(ROOT, file)
        file.write_text(edited(FOLDER_SIZE + REPEATS + repeat))
        costs[f"{FOLDER_SIZE} files, one changed"] = check(ROOT, folder)
        rounds.append(costs)
    before = median(costs[RELEASE].seconds for costs in rounds)
    print(f"{f'Median of {REPEATS}':28}{'seconds':>10}{'speed':>10}{'peak GB':>10}")
    for name in rounds[0]:
        seconds, gigabytes = map(median, zip(*(costs[name] for costs in rounds), strict=True))
        print(f"{name:28}{seconds:10.2f}{before / seconds:9.1f}x{gigabytes:10.2f}")
    seconds = median(asyncio.run(editor_seconds(file)))
    print(f"{'An edit in the editor':28}{seconds:10.2f}{before / seconds:9.1f}x")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
