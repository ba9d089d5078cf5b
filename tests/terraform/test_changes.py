"""Real plans that update, replace and destroy, judged against ministack, applied to it, and compared with an audit."""

import json
import re
from dataclasses import dataclass

import pytest

from support.fake_aws import auditor
from support.plans import faults, only, scenario_of
from support.world import ACCOUNT

REPLACED = [
    "aws_iam_role_policy_attachment.reattached",
    "aws_iam_role_policy_attachment.attached_first",
    "aws_iam_role.emptied",
    "aws_iam_role.created_first",
]
TRUST, PERMISSIONS, UNMAPPED = "wrong-trust-policy", "missing-node-permissions", "unmapped-node-role"
WILL_FAIL = "change-will-fail"
HARMLESS = ["reattached", "swapped", "policy_renamed", "regenerated", "retired", "added"]
FAULTS = {
    "detached": [(PERMISSIONS, "detached")],
    # Attaching what is attached does nothing, and destroying the old resource then detaches it.
    "attached_first": [(PERMISSIONS, "attached-first")],
    "narrowed": [(PERMISSIONS, "narrowed")],
    "distrusted": [(TRUST, "distrusted")],
    "emptied": [("missing-node-role", None)],
    "entry_dropped": [(UNMAPPED, "entry-dropped")],
    "relaunched": [(UNMAPPED, "relaunched-new")],
    "added_managed": [(TRUST, "module.added_managed[0].aws_iam_role.this[0]")],
}
REFUSED = ["aws_eks_access_entry.entry_exists[0]", "aws_iam_role.created_first"]


@dataclass
class Round:
    """A plan, a snapshot of the account that it was made for, and what came of applying it."""

    plan: dict
    snapshot: str
    what_if: dict
    errors: str
    audit: dict
    # The name that each role has afterwards, by its address.
    role_names: dict

    def predicted(self):
        """The findings of the what-if that an audit can have too, with the names that the roles then got."""
        findings = [finding for finding in self.what_if["findings"] if finding["rule"] != WILL_FAIL]
        return {(each["rule"], self.role_names.get(each["role"], each["role"]), each["severity"]) for each in findings}

    def found(self):
        """ministack has no Kubernetes, so the aws-auth of `legacy` is never read."""
        findings = [finding for finding in self.audit["findings"] if finding["cluster"] != "legacy"]
        return {(each["rule"], each["role"], each["severity"]) for each in findings}


def report(terraform, *arguments, stdin=None):
    done = auditor(terraform.env, *arguments, "--format", "json", stdin=stdin)
    assert done.returncode in (0, 1, 3), done.stderr
    return json.loads(done.stdout) | {"status": done.returncode}


def role_names(terraform):
    names = {}
    for resource in json.loads((terraform.folder / "terraform.tfstate").read_text())["resources"]:
        if resource["type"] == "aws_iam_role":
            address = f"{resource.get('module', '')}.aws_iam_role.{resource['name']}".removeprefix(".")
            for instance in resource["instances"]:
                key = f"[{json.dumps(instance['index_key'])}]" if "index_key" in instance else ""
                names[address + key] = instance["attributes"]["name"]
    return names


def map_managed_groups(terraform):
    """EKS does this by itself, and ministack does not."""
    eks = terraform.stack.client("eks")
    for name in eks.list_nodegroups(clusterName="prod")["nodegroups"]:
        role = eks.describe_nodegroup(clusterName="prod", nodegroupName=name)["nodegroup"]["nodeRole"]
        eks.create_access_entry(clusterName="prod", principalArn=role, type="EC2_LINUX")


def plan_and_apply(terraform, *flags):
    plan = terraform.plan(*flags).read_text()
    snapshot = auditor(terraform.env, "snapshot").stdout
    what_if = report(terraform, "what-if", "terraform-plan", "-", stdin=plan)
    errors = terraform.attempt("apply", "-input=false", "-parallelism=50", "plan.bin").stderr
    map_managed_groups(terraform)
    return Round(json.loads(plan), snapshot, what_if, errors, report(terraform, "audit"), role_names(terraform))


@pytest.fixture(scope="module")
def created(terraform):
    terraform.use("changes")
    return plan_and_apply(terraform)


@pytest.fixture(scope="module")
def only_planned(terraform, created):
    """ministack cannot change a cluster's mode, and the outcome of a move between two addresses is a race."""
    return json.loads(terraform.plan("-var=changed_again=true").read_text())


@pytest.fixture(scope="module")
def changed(terraform, only_planned):
    principal = f"arn:aws:iam::{ACCOUNT}:role/entry-exists"
    terraform.stack.client("eks").create_access_entry(clusterName="prod", principalArn=principal, type="EC2_LINUX")
    return plan_and_apply(terraform, "-var=changed=true", *(f"-replace={address}" for address in REPLACED))


@pytest.fixture
def what_if(terraform, changed, tmp_path):
    """Judges a plan against the account as it was before the changes."""
    (tmp_path / "snapshot").write_text(changed.snapshot)

    def what_if(plan):
        return report(terraform, "what-if", "terraform-plan", "-", "--snapshot", tmp_path / "snapshot", stdin=plan)

    return what_if


def test_an_account_made_from_nothing_passes_and_is_sound(created):
    assert (faults(created.what_if), created.what_if["status"]) == ([], 0)
    assert (created.errors, created.found()) == ("", set())


def test_the_verdict_counts_what_the_plan_creates(aws, created):
    done = aws.run("what-if", "terraform-plan", "-", stdin=json.dumps(created.plan))
    assert f"{len(created.audit['coverage'])} node sources of 2 clusters" in " ".join(done.stdout.split())


def test_every_scenario_that_changes_has_a_test(changed):
    changes = [change for change in changed.plan["resource_changes"] if change["change"]["actions"] != ["no-op"]]
    expected = {*HARMLESS, *FAULTS, *map(scenario_of, REFUSED), "managed"}
    assert {scenario_of(change["address"]) for change in changes} == expected


@pytest.mark.parametrize("name", HARMLESS)
def test_ordinary_work_passes(what_if, changed, name):
    result = what_if(only(changed.plan, name))
    assert (faults(result), result["status"]) == ([], 0)


@pytest.mark.parametrize("name", FAULTS)
def test_a_breaking_change_fails(what_if, changed, name):
    result = what_if(only(changed.plan, name))
    assert (faults(result), result["status"]) == (FAULTS[name], 1)


def test_a_managed_group_may_be_replaced_together_with_its_role(what_if, changed):
    result = what_if(only(changed.plan, "managed"))
    # The entry that EKS made for the old role outlives it.
    assert ([rule for rule, _ in faults(result)], result["status"]) == (["dangling-mapping"], 0)


def test_the_audit_after_the_apply_finds_what_the_what_if_foretold(changed):
    assert changed.predicted() == changed.found()
    assert len(changed.found()) >= len(FAULTS)


def test_the_apply_stops_where_the_what_if_said_it_would(changed):
    assert sorted(re.findall(r"^  with (\S+),$", changed.errors, re.MULTILINE)) == REFUSED
    foretold = [json.dumps(finding) for finding in changed.what_if["findings"] if finding["rule"] == WILL_FAIL]
    named = [[address for address in REFUSED if address in finding] for finding in foretold]
    assert sorted(named) == [[address] for address in REFUSED]


def test_a_snapshot_leads_to_the_same_findings_as_the_account(what_if, changed):
    assert what_if(json.dumps(changed.plan))["findings"] == changed.what_if["findings"]


def test_an_attachment_that_moves_to_another_address_stays_attached(what_if, only_planned):
    result = what_if(only(only_planned, "moved"))
    assert (faults(result), result["status"]) == ([], 0)


def test_config_map_mode_cannot_go_straight_to_api(aws, only_planned):
    aws.load(
        {"roles": {"node": None}, "clusters": {"legacy": {"auth_mode": "CONFIG_MAP", "nodegroups": {"a": "node"}}}}
    )
    result = aws.report("what-if", "terraform-plan", "-", stdin=only(only_planned, "straight_to_api"))
    [finding] = [finding for finding in result["findings"] if finding["rule"] == WILL_FAIL]
    assert (finding["cluster"], result["status"]) == ("legacy", 1)
    assert "aws_eks_cluster.straight_to_api" in json.dumps(finding) and "API_AND_CONFIG_MAP" in json.dumps(finding)


def test_destroying_everything_passes(terraform, changed):
    plan = terraform.plan("-var=changed=true", "-destroy")
    result = report(terraform, "what-if", "terraform-plan", plan)
    assert (faults(result), result["status"]) == ([], 0)
