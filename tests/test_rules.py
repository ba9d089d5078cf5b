"""The rules' cases over the wire: the collectors against the fake AWS, and every printed fix against its fault.

What each case must give is judged in Rust, by `src/tests/cases.rs`, which records it in the case's `.snap` file.
"""

import pytest
import yaml

from support.cases import FOLDER, assert_as_recorded, load, options, recorded
from support.world import World, WorldError

CASES = load("rules")
REFUSED_WORLDS = yaml.safe_load((FOLDER / "refused-worlds.yaml").read_text())
# These commands are for a person at an editor, or only look.
NOT_A_CURE = ("edit configmap", "eks-role-auditor grant", "list-imports", "list-role-policies")


@pytest.mark.parametrize("name", CASES)
def test_the_collectors_lead_to_the_recorded_report(aws, name, tmp_path):
    aws.load(CASES[name]["world"])
    assert_as_recorded(aws.report("audit", *options(CASES[name], tmp_path)), "rules", name)


@pytest.mark.parametrize("mistake", REFUSED_WORLDS)
def test_a_world_with_a_mistake_is_refused(mistake):
    with pytest.raises(WorldError, match=mistake["names"]):
        World(mistake["world"])


def is_a_cure(finding):
    commands = finding["fix"]["commands"]
    return commands and not any(mark in command for command in commands for mark in NOT_A_CURE)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"]])
def test_every_fix_ends_its_finding_and_starts_no_other(aws, name, tmp_path):
    """A fix without commands has nothing to run. If a fix loses its commands, its snapshot shows that."""
    before = recorded("rules", name)["findings"]
    for finding in filter(is_a_cure, before):
        aws.load(CASES[name]["world"])
        for command in finding["fix"]["commands"]:
            done = aws.shell(command)
            assert done.returncode == 0, f"{command}\n{done.stderr}"
        after = aws.report("audit", *options(CASES[name], tmp_path))["findings"]
        may_remain = {other["id"] for other in before} - {finding["id"]}
        unwanted = [other["summary"] for other in after if other["id"] not in may_remain]
        assert unwanted == [], f"after the fix of {finding['rule']}"


def test_no_fix_takes_away_what_something_else_may_need(aws):
    aws.load(CASES["karpenter-profile-blocks-the-role-stack"]["world"] | {"faults": {"ec2:*": "AccessDenied"}})
    assert "remove-role-from-instance-profile" not in aws.run("audit").stdout
    bastion = CASES["tagged-bastion-is-low"]["world"]
    aws.load(bastion | {"clusters": {"prod": {"access_entries": {"bastion": "STANDARD"}}}})
    assert [(f["rule"], f["fix"]["commands"]) for f in aws.report("audit")["findings"]] == [("wrong-node-identity", [])]
