"""Adds the start-up hook and the starter files to wheels. All other metadata is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# Python runs a .pth file's import line at start-up, so this reaches the stock `allennlp` command too.
HOOK_FILE = "cgli_allennlp.pth"
HOOK_LINE = "import cgli_allennlp.host.hook; cgli_allennlp.host.hook.install()\n"
# What `cgli init` writes.
STARTER_FOLDERS = ("training_configs", "fixtures", "samples", "examples")
# What `cgli doctor` loads.
TINY_ARCHIVE = "fixtures/archives/v1/propara.tar.gz"


class BuildWithHook(build_py):
    def run(self) -> None:
        super().run()
        # An editable wheel is made from the install folder, and ignores the build folder.
        install = self.get_finalized_command("install")
        folder = Path(install.install_lib if self.editable_mode else self.build_lib)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / HOOK_FILE).write_text(HOOK_LINE)
        if not self.editable_mode:
            starter = folder / "cgli_allennlp/starter"
            left_out = shutil.ignore_patterns("archives", "outputs", "__pycache__", "runs")
            for name in STARTER_FOLDERS:
                shutil.copytree(name, starter / name, ignore=left_out, dirs_exist_ok=True)
            (starter / TINY_ARCHIVE).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(TINY_ARCHIVE, starter / TINY_ARCHIVE)


setup(cmdclass={"build_py": BuildWithHook})
