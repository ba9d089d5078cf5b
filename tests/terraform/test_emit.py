"""What `what-if auth-mode CLUSTER API --emit terraform` prints, as real Terraform reads it."""

import json

import pytest

from support import commands, fake_aws
from support.world import ACCOUNT

PROVIDER = """\
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
"""
ENTRY, ASSOCIATION = "aws_eks_access_entry", "aws_eks_access_policy_association"
HOSTILE_NAMES = [
    "${x}",
    "%{x}",
    "$${x}",
    "%%{x}",
    "$$${x}",
    "%{ if true }a%{ endif }",
    '${file("main.tf")}',
    "ends in $",
    "\\${x}",
    'the "boss"',
    "o'neil",
    "back\\slash\\n\\u0041\\",
    "`id` $(id)",
    "zoë 管理者 🔑",
    "two\nlines\r\tend",
    "# /* <<EOF",
]
# Terraform allows few signs in a name, so these all compete for `dev_ops` and `dev_ops_2`.
ALIKE_ROLES = ["dev-ops", "dev.ops", "dev_ops", "Dev+Ops", "dev_ops_2"]
NODE = {"username": "system:node:{{EC2PrivateDNSName}}", "groups": ["system:bootstrappers", "system:nodes"]}
ADMIN = {"username": "admin:{{SessionName}}", "groups": ["system:masters", "on-call"]}


def world(cluster, rows, users=(), **settings):
    """One cluster whose aws-auth has these rows, by the name of the role."""
    aws_auth = {
        "mapRoles": json.dumps(
            [{"rolearn": f"arn:aws:iam::{ACCOUNT}:role/{role}"} | row for role, row in rows.items()], ensure_ascii=False
        ),
        "mapUsers": json.dumps([{"userarn": arn} | ADMIN for arn in users]),
    }
    roles = {role: None if row == NODE else {"trust": "none", "path": "/people/"} for role, row in rows.items()}
    return {"roles": roles, "clusters": {cluster: {"aws_auth": aws_auth} | settings}}


@pytest.fixture(scope="module")
def initialised(terraform):
    (terraform.folder / "provider.tf").write_text(PROVIDER)
    terraform.init()
    return terraform


@pytest.fixture
def planned(aws, initialised):
    """Checks the emitted file, and gives the entries and the associations that Terraform plans from it."""

    def planned(cluster):
        done = aws.run("what-if", "auth-mode", cluster, "API", "--emit", "terraform")
        assert done.returncode in (0, 1), done.stderr
        (initialised.folder / "entries.tf").write_text(done.stdout)
        initialised("fmt", "-check", "-diff")
        initialised("validate")

        entries, associations = {}, {}
        for change in json.loads(initialised.plan().read_text()).get("resource_changes", []):
            values = change["change"]["after"]
            principal = (values["cluster_name"], values["principal_arn"])
            if change["type"] == ENTRY:
                assert principal not in entries
                groups = set(values.get("kubernetes_groups") or [])
                entries[principal] = (values["type"], values.get("user_name"), groups)
            else:
                assert change["type"] == ASSOCIATION
                [scope] = values["access_scope"]
                associations[principal] = (values["policy_arn"], scope["type"])
        return entries, associations

    return planned


@pytest.fixture
def pasted(aws, monkeypatch):
    """Pastes the steps that create entries, and gives the entries and the associations that EKS is asked for."""
    entries, associations = {}, {}

    def note_and_run(world, argv, stdin):
        _, service, command, *words = argv
        if command in ("create-access-entry", "associate-access-policy"):
            _, values, _ = commands.parse(service, command, words)
            principal = (values["clusterName"], values["principalArn"])
            if command == "create-access-entry":
                groups = set(values.get("kubernetesGroups", []))
                entries[principal] = (values.get("type", "STANDARD"), values.get("username"), groups)
            else:
                associations[principal] = (values["policyArn"], values["accessScope"]["type"])
        return commands.run_command(world, argv, stdin)

    def pasted(cluster):
        for step in aws.report("what-if", "auth-mode", cluster, "API")["change"]["steps"]:
            script = "\n".join(step["commands"])
            if "create-access-entry" in script or "API_AND_CONFIG_MAP" in script:
                done = aws.shell(script)
                assert done.returncode == 0, done.stderr
        return entries, associations

    monkeypatch.setattr(fake_aws, "run_command", note_and_run)
    return pasted


def test_usernames_and_groups_reach_terraform_as_they_were_written(aws, planned, pasted):
    rows = {f"person-{number}": {"username": name, "groups": [name, "a"]} for number, name in enumerate(HOSTILE_NAMES)}
    aws.load(world("prod", rows))
    entries, associations = planned("prod")

    assert entries == {
        ("prod", aws.world.arn(role)): ("STANDARD", row["username"], set(row["groups"])) for role, row in rows.items()
    }
    assert (entries, associations) == pasted("prod")


def test_names_that_collide_or_start_with_a_digit_each_get_their_resources(aws, planned, pasted):
    roles = [*ALIKE_ROLES, "1st"]
    users = [f"arn:aws:iam::{ACCOUNT}:user/team/dev-ops", "arn:aws:iam::444455556666:role/dev-ops"]
    aws.load(world("9-lives", dict.fromkeys(roles, ADMIN), users))
    entries, associations = planned("9-lives")

    principals = {("9-lives", arn) for arn in [*map(aws.world.arn, roles), *users]}
    assert entries.keys() == associations.keys() == principals
    assert (entries, associations) == pasted("9-lives")


def test_a_cluster_in_config_map_mode_gets_the_entries_that_eks_does_not_make(aws, planned, pasted):
    rows = {"managed": NODE, "own": NODE, "ana": ADMIN}
    spec = world("prod", rows, auth_mode="CONFIG_MAP", nodegroups={"general": "managed"})
    aws.load(spec | {"asgs": {"own": {"cluster": "prod", "role": "own"}}})
    entries, associations = planned("prod")

    assert entries == {
        ("prod", aws.world.arn("own")): ("EC2_LINUX", None, set()),
        ("prod", aws.world.arn("ana")): ("STANDARD", ADMIN["username"], {"on-call"}),
    }
    pasted_entries, pasted_associations = pasted("prod")
    # A command can go on past an entry that exists, and a resource cannot.
    pasted_entries.pop(("prod", aws.world.arn("managed")), None)
    assert (entries, associations) == (pasted_entries, pasted_associations)


@pytest.mark.parametrize("mode", ["API_AND_CONFIG_MAP", "API"])
def test_an_empty_migration_is_a_valid_file(aws, planned, mode):
    aws.load(world("prod", {}, auth_mode=mode))
    assert planned("prod") == ({}, {})
