"""The rules' cases over the wire: the collectors against the fake AWS, and every printed fix against its fault.

What each case must give is judged in Rust, by `src/tests/cases.rs`, which records it in the case's `.snap` file.
"""

import json

import pytest
import yaml

from support import grants
from support.cases import FOLDER, assert_as_recorded, load, options, recorded
from support.world import World, WorldError

CASES = load("rules")
FAULTY = [name for name, case in CASES.items() if case["expect"]]
REFUSED_WORLDS = yaml.safe_load((FOLDER / "refused-worlds.yaml").read_text())
# These commands are for a person at an editor, or only look.
NOT_A_CURE = ("edit configmap", "eks-role-auditor grant", "list-imports", "list-role-policies")
# This rule repeats a launcher's last report, and the commands of its fixes only look.
REFUSED = "node-launch-refused"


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
    if finding["rule"] == REFUSED:
        return False
    return commands and not any(mark in command for command in commands for mark in NOT_A_CURE)


def audit_after_fixes(aws, name, folder):
    """The findings, without the refusals that last until a launcher tries again, as the fake's never do."""
    findings = aws.report("audit", *options(CASES[name], folder))["findings"]
    return [finding for finding in findings if finding["rule"] != REFUSED]


def paste(aws, findings):
    """Runs the fixes in order, and requires that they work and hand out nothing but what was lost or is asked for."""
    had = grants.granted(aws.world)
    on_purpose = {grant for finding in findings for grant in grants.for_people(aws.world, finding)}
    for key, cluster in aws.world.clusters.items():
        # Without the entry that EKS makes for a creator, a switch of mode would leave no administrator.
        cluster["creator"] = aws.world.user_arn("creator")
        on_purpose |= grants.handed_to("creator", key, {grants.FULL_POLICY})
    was_meant = {grant for grant in grants.meant(aws.world) if grant.what != "system:masters"}
    for_pods = grants.roles_for_pods(aws.world)
    for finding in findings:
        for command in finding["fix"]["commands"]:
            done = aws.shell(command)
            assert done.returncode == 0, f"the fix of {finding['rule']}:\n{command}\n{done.stderr}"

    coverage = aws.report("audit").get("coverage", [])
    node_roles = {source["role"] for source in coverage}
    for grant in grants.granted(aws.world) - had - on_purpose - grants.for_the_chain(aws.world, coverage):
        assert grant.role not in for_pods, grant
        assert grant in was_meant or (grant.role in node_roles and grant.is_for_nodes()), grant


def is_left_to_another_cluster(new, fixed, before):
    """Making a role again does not map it in the other clusters that lost it. Their own fixes do that."""
    return (
        fixed["rule"] == "missing-node-role"
        and new["rule"] in ("stale-access-entry", "unmapped-node-role")
        and new["cluster"] != fixed["cluster"]
        and any((old["rule"], old.get("cluster")) == (fixed["rule"], new["cluster"]) for old in before)
    )


@pytest.mark.parametrize("name", FAULTY)
def test_every_fix_ends_its_finding_and_starts_no_other(aws, name, tmp_path):
    """A fix without commands has nothing to run. If a fix loses its commands, its snapshot shows that."""
    before = recorded("rules", name)["findings"]
    for finding in filter(is_a_cure, before):
        aws.load(CASES[name]["world"])
        paste(aws, [finding])
        after = audit_after_fixes(aws, name, tmp_path)
        may_remain = {other["id"] for other in before} - {finding["id"]}
        unwanted = [
            other["summary"]
            for other in after
            if other["id"] not in may_remain and not is_left_to_another_cluster(other, finding, before)
        ]
        assert unwanted == [], f"after the fix of {finding['rule']}"


def cures(name):
    return list(filter(is_a_cure, recorded("rules", name)["findings"]))


# With fewer than two cures, this is the test above.
@pytest.mark.parametrize("name", [name for name in FAULTY if len(cures(name)) > 1])
@pytest.mark.parametrize("order", [list, reversed], ids=["in-order", "last-first"])
def test_all_the_fixes_of_a_report_work_one_after_another(aws, name, order, tmp_path):
    aws.load(CASES[name]["world"])
    paste(aws, list(order(cures(name))))
    after = audit_after_fixes(aws, name, tmp_path)
    for_a_person = {finding["id"] for finding in recorded("rules", name)["findings"] if not is_a_cure(finding)}
    assert [finding["summary"] for finding in after if finding["id"] not in for_a_person] == []


@pytest.mark.parametrize(
    "name", ["deleted-node-role-has-an-administrators-row", "emptied-profiles-had-roles-with-faulty-mappings"]
)
def test_a_role_is_created_only_after_its_row_has_stopped_making_it_an_administrator(name):
    [fix] = [finding["fix"] for finding in cures(name) if "system:masters" in finding["fix"]["summary"]]
    script = "\n".join(fix["commands"])
    assert script.index("kubectl") < script.index("create-role")


@pytest.mark.parametrize(
    "name", ["cluster-role-cannot-be-created-again", "cni-annotation-names-no-role", "cni-annotation-asks-for-too-much"]
)
def test_no_command_makes_or_opens_a_role_that_may_not_be_meant(name):
    assert recorded("rules", name)["findings"] and cures(name) == []


def test_a_trust_policy_that_is_mended_twice_keeps_its_statements_and_gains_one_for_aws_node(aws):
    name = "cni-trust-misses-the-token"
    aws.load(CASES[name]["world"])
    before = aws.world.roles["cni"]["trust"]["Statement"]
    [finding] = [finding for finding in cures(name) if finding["cluster"] == "rebuilt"]
    paste(aws, [finding, finding])

    *kept, added = aws.world.roles["cni"]["trust"]["Statement"]
    issuer = aws.world.issuer(aws.world.clusters["rebuilt"])
    claims = {f"{issuer}:aud": "sts.amazonaws.com", f"{issuer}:sub": "system:serviceaccount:kube-system:aws-node"}
    assert (kept, added["Condition"]) == (before, {"StringEquals": claims})


def test_a_shared_edit_does_not_take_another_change_for_its_own(aws):
    name = "second-row-renames-the-nodes"
    aws.load(CASES[name]["world"])
    aws_auth = aws.world.clusters["prod"]["aws_auth"]
    changed = aws_auth["mapRoles"] = aws_auth["mapRoles"].replace("username: builder", "username: other")
    for finding in cures(name):
        [command] = finding["fix"]["commands"]
        done = aws.shell(command)
        assert done.returncode != 0 and "aws-auth has changed" in done.stderr
    assert aws.world.clusters["prod"]["aws_auth"]["mapRoles"] == changed


def test_no_fix_takes_away_what_something_else_may_need(aws):
    aws.load(CASES["karpenter-profile-blocks-the-role-stack"]["world"] | {"faults": {"ec2:*": "AccessDenied"}})
    assert "remove-role-from-instance-profile" not in aws.run("audit").stdout
    bastion = CASES["tagged-bastion-is-low"]["world"]
    aws.load(bastion | {"clusters": {"prod": {"access_entries": {"bastion": "STANDARD"}}}})
    assert [(f["rule"], f["fix"]["commands"]) for f in aws.report("audit")["findings"]] == [("wrong-node-identity", [])]


def refusals(name):
    return [finding for finding in recorded("rules", name)["findings"] if finding["rule"] == REFUSED]


@pytest.mark.parametrize("name", [name for name in FAULTY if refusals(name)])
def test_the_commands_for_a_refused_launch_run_and_change_nothing(aws, name, tmp_path):
    aws.load(CASES[name]["world"])
    for finding in refusals(name):
        for command in finding["fix"]["commands"]:
            done = aws.shell(command)
            assert (done.returncode, done.stderr) == (0, ""), command
    assert_as_recorded(aws.report("audit", *options(CASES[name], tmp_path)), "rules", name)


def test_the_search_of_cloudtrail_shows_only_the_calls_that_failed(aws):
    name = "group-is-not-authorized-to-launch"
    aws.load(CASES[name]["world"])
    [finding] = refusals(name)
    [error] = json.loads(aws.shell(finding["fix"]["commands"][0]).stdout)
    assert error["errorMessage"].startswith("You are not authorized")
