import subprocess
from pathlib import Path

import pytest

from support.fake_aws import ROOT

TOOLS = ROOT / ".tools/cdk"


@pytest.fixture(scope="session")
def synthesized(tmp_path_factory, _fake):
    """The folder that holds a folder of templates for each version in `app.py`."""
    assert (TOOLS / "ready").exists(), "CDK is not installed; run `make test-cdk`"
    folder = tmp_path_factory.mktemp("cdk")
    settings = {
        "CDK_DISABLE_CLI_TELEMETRY": "true",
        "JSII_RUNTIME_PACKAGE_CACHE_ROOT": str(TOOLS / "cache"),
        "TMPDIR": str(folder),
    }
    done = subprocess.run(
        [TOOLS / "bin/python", Path(__file__).with_name("app.py"), folder],
        env=_fake.env | settings,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return folder
