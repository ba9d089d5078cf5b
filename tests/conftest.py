import os
import uuid

import pytest

from support import processes
from support.fake_aws import FakeAws
from support.monitor import Monitor
from support.people import Operator


def pytest_configure():
    if not os.access(os.environ.get("AUDITOR", ""), os.X_OK):
        raise pytest.UsageError("set AUDITOR to the built binary, or run `make test`")
    # Some tests change the working directory.
    os.environ["AUDITOR"] = os.path.abspath(os.environ["AUDITOR"])
    # boto3 in this process must find nothing of the caller's either.
    for name in [name for name in os.environ if name.startswith("AWS_") or name.upper().endswith("_PROXY")]:
        del os.environ[name]
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true", AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull
    )


@pytest.fixture(scope="session")
def _fake():
    with FakeAws() as fake:
        yield fake


@pytest.fixture
def aws(_fake):
    _fake.load({})
    return _fake


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    with processes.ministack(tmp_path_factory.mktemp("ministack")) as stack:
        yield stack


@pytest.fixture
def start(aws, emulator, tmp_path):
    """Starts the function with these `AUDITOR_` settings. All that one test starts share a table."""
    table, started = uuid.uuid4().hex, []
    emulator.create_table(table)

    def start(**settings):
        chosen = {
            "findings_topic_arn": "findings",
            "alerts_topic_arn": "alerts",
            "table": table,
            "settle_seconds": "0",
        } | settings
        env = aws.env | {f"AUDITOR_{name.upper()}": str(value) for name, value in chosen.items()}
        started.append(Monitor(aws, env | {"AWS_ENDPOINT_URL_DYNAMODB": emulator.url}, tmp_path / "log"))
        started[-1].table = table
        return started[-1]

    yield start
    for monitor in started:
        monitor.__exit__()


@pytest.fixture
def monitor(start):
    return start()


@pytest.fixture
def operator(aws, emulator, monitor):
    return Operator(aws, emulator, monitor)
