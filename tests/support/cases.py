"""The case files, and the report that the Rust tests recorded for each. `src/tests/case.rs` describes the files."""

import json
import re
from pathlib import Path

import yaml

INCOMPLETE = "audit-incomplete"
FOLDER = Path(__file__).parents[1] / "cases"


def load(folder):
    cases = {path.stem: yaml.safe_load(path.read_text()) for path in sorted((FOLDER / folder).glob("*.yaml"))}
    assert cases
    return cases


def recorded(folder, name):
    """The report in a case's `.snap` file, which is YAML after insta's own header."""
    path = FOLDER / folder / f"{name}.snap"
    assert path.exists(), f"{path.name} is missing; `INSTA_UPDATE=always cargo test --lib` writes it"
    _header, report = yaml.safe_load_all(path.read_text())
    return report


def assert_as_recorded(report, folder, name):
    """Requires that a report from the binary says all that the case's snapshot says, and nothing else."""
    parts = {key: value for key, value in report.items() if key == "findings" or value != []}
    parts["exit_code"] = parts.pop("status")
    del parts["version"]
    assert steady(parts) == steady(recorded(folder, name))


def steady(value):
    """The value without nulls, which a snapshot leaves out, and without what differs from run to run."""
    if isinstance(value, dict):
        return {key: steady(part) for key, part in value.items() if part is not None}
    if isinstance(value, list):
        return [steady(part) for part in value]
    if isinstance(value, str):
        # The fake has a port of its own, and the HTTP client its own words around why it could not connect.
        value = re.sub(
            r"(endpoint) https://.*(Connection refused|invalid peer certificate|no answer).*", r"\1 \2", value
        )
        # `2h ago` counts from the real clock here, and from a fixed one in Rust.
        return re.sub(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*", "[time]", value)
    return value


def write_files(case, folder):
    """Writes the `files` of a what-if into the folder."""
    for name, content in case.get("files", {}).items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def options(case, folder):
    (folder / "auditor.toml").write_text(case.get("config", ""))
    return ["--config", folder / "auditor.toml"]
