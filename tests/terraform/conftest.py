import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import processes


class Terraform:
    """Real Terraform, with its providers from a local folder and pointed at ministack."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.env = stack.env | {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull, "TF_IN_AUTOMATION": "1"}

    def __call__(self, *words):
        done = self.attempt(*words)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def attempt(self, *words):
        return subprocess.run(
            ["terraform", words[0], "-no-color", *words[1:]],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def use(self, configuration):
        """Starts on a copy of a folder beside this file, which finds the shared modules in `../modules`."""
        here = Path(__file__).parent
        for name in (configuration, "modules"):
            shutil.copytree(here / name, self.folder / name)
        self.folder /= configuration
        self.init()

    def init(self):
        self("init", "-input=false", f"-plugin-dir={Path(os.environ['TOOLS_PREFIX']) / 'plugins'}")

    def variables(self, **values):
        (self.folder / "terraform.tfvars.json").write_text(json.dumps(values))

    def plan(self, *flags):
        self("plan", "-input=false", "-refresh=false", "-out=plan.bin", *flags)
        (self.folder / "plan.json").write_text(self("show", "-json", "plan.bin"))
        return self.folder / "plan.json"


@pytest.fixture(scope="module")
def terraform(tmp_path_factory):
    with processes.ministack(tmp_path_factory.mktemp("ministack")) as stack:
        yield Terraform(tmp_path_factory.mktemp("terraform"), stack)
