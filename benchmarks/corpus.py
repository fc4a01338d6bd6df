"""Time and peak memory of `cgli analyze` on a corpus and on ten times as much, with the tiny archives."""

import json
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

ARCHIVES = Path(__file__).parent.parent / "fixtures/archives/v1"
MODELS = [f"--propara-model={ARCHIVES}/propara.tar.gz", f"--trip-model={ARCHIVES}/trip.tar.gz"]

print("\nOutput  Documents  Seconds  Peak MB")
for suffix, count in product(("jsonl", "html"), (1, 400, 4000)):
    with TemporaryDirectory() as folder:
        corpus, output = Path(folder, "corpus.jsonl"), Path(folder, f"out.{suffix}")
        texts = (f"Put {number} eggs in a pan. Move the pan to shelf {number}." for number in range(count))
        corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = [Path(sys.executable).with_name("cgli"), "analyze", "--kind=process", corpus, "-o", output]
        start, process = time.perf_counter(), subprocess.Popen([*command, "--no-references", *MODELS])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("error: the analysis failed.")
        print(f"{suffix:6}{count:11}{time.perf_counter() - start:9.1f}{usage.ru_maxrss / 1024:9.0f}")
