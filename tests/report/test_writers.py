from tests.support import ROOT, TINY_OPTIONS, call

PLUGIN = """
from cgli_allennlp.report.writer import Writer

@Writer.register("titles")
class Titles(Writer):
    suffixes = (".titles",)

    def write(self, results, file):
        file.writelines(result.title for result in results)
"""
ARGUMENTS = ("analyze", ROOT / "samples/bread.md", *TINY_OPTIONS, "--no-references", "--no-conflicts")


def test_a_plugin_adds_an_output_format(tmp_path, monkeypatch):
    (tmp_path / "title_writer.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    call("cgli", *ARGUMENTS, "--include-package", "title_writer", "-o", tmp_path / "a.titles")
    assert (tmp_path / "a.titles").read_text() == "Simple bread"


def test_an_unknown_format_lists_the_others_and_leaves_the_output(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    result = call("cgli", *ARGUMENTS, "--format", "yaml", "-o", tmp_path / "a.txt", status=2)
    assert 'no output format "yaml". Choose from: cooklang, csv, html, json, table' in result.stderr
    assert (tmp_path / "a.txt").read_text() == "old"
