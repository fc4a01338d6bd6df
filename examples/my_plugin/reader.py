"""A reader for lab logs: a CSV file with a row for each step, and one sample followed in each log."""

import csv
from itertools import groupby
from pathlib import Path

from allennlp.data import DatasetReader

from cgli_allennlp.propara.reader import ProParaReader
from cgli_allennlp.propara.types import Entity, Paragraph


@DatasetReader.register("lab_log")
class LabLogReader(ProParaReader):
    def paragraphs(self, file_path: str) -> list[Paragraph]:
        with Path(file_path).open(encoding="utf-8-sig", newline="") as file:
            logs = [list(rows) for _, rows in groupby(csv.DictReader(file), lambda row: row["log"])]
        return [
            Paragraph(
                rows[0]["log"],
                tuple(row["step"] for row in rows),
                (Entity.from_states(rows[0]["sample"], ("?", *(row["place"] for row in rows))),),
            )
            for rows in logs
        ]
