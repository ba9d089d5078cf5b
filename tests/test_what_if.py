"""`what-if` over the wire and on a saved snapshot, and its printed steps against the fake AWS."""

import json

import pytest

from support.cases import INCOMPLETE, assert_as_recorded, load, options, write_files
from support.world import row

CASES = load("what-if")
SHARED = CASES["delete-nodegroup-unmaps-a-shared-role"]


@pytest.mark.parametrize("name", CASES)
def test_live_and_saved_accounts_lead_to_the_recorded_report(aws, name, tmp_path, monkeypatch):
    case = CASES[name]
    write_files(case, tmp_path)
    monkeypatch.chdir(tmp_path)
    change = ["what-if", *case["change"], *options(case, tmp_path)]
    aws.load(case["world"])
    assert_as_recorded(aws.report(*change), "what-if", name)
    (tmp_path / "snapshot").write_text(aws.run("snapshot").stdout)
    aws.load({})
    assert_as_recorded(aws.report(*change, "--snapshot", "snapshot"), "what-if", name)
    assert not aws.calls


def test_the_steps_make_deleting_a_node_group_safe(aws):
    aws.load(SHARED["world"])
    change = aws.report("what-if", *SHARED["change"])["change"]
    assert change["nodes"] == 3
    aws.follow(change["steps"][:-1])
    assert aws.report("what-if", *SHARED["change"])["findings"] == []


def test_the_migration_steps_strand_neither_nodes_nor_people(aws):
    rows = (
        row("${flat_arn:node}")
        + row("${flat_arn:workers}")
        + "- {rolearn: '${flat_arn:admin}', groups: [system:masters, ops]}\n"
    )
    cluster = {"auth_mode": "CONFIG_MAP", "nodegroups": {"a": "node"}, "aws_auth": {"mapRoles": rows}}
    roles = {"node": None, "workers": None, "admin": {"trust": "none", "path": "/people/"}}
    aws.load({"roles": roles, "clusters": {"prod": cluster}, "asgs": {"own": {"cluster": "prod", "role": "workers"}}})
    report = aws.report("what-if", "auth-mode", "prod", "API")
    assert [(finding["rule"], finding["role"]) for finding in report["findings"]] == [
        ("unmapped-node-role", "workers"),
        ("no-administrator", None),
        ("stranded-mapping", "admin"),
    ]
    aws.follow(report["change"]["steps"])
    admin = aws.world.clusters["prod"]["entries"][aws.world.arn("admin")]
    assert (aws.world.clusters["prod"]["auth_mode"], admin["groups"], admin["policies"]) == (
        "API",
        ["ops"],
        ["AmazonEKSClusterAdminPolicy"],
    )
    assert aws.report("audit")["findings"] == []


@pytest.mark.parametrize(
    ("name", "types"),
    [
        (
            "auth-mode-api-keeps-how-nodes-are-named",
            {
                "managed": "EC2",
                "workers": "EC2",
                "idle-by-id": "EC2",
                "idle-by-dns": "EC2_LINUX",
                "idle-fargate": "FARGATE_LINUX",
            },
        ),
        ("auth-mode-api-strands-rows-behind-stale-entries", {"node": "EC2", "ci": "STANDARD"}),
    ],
)
def test_the_migration_steps_give_each_row_an_entry_that_keeps_its_username(aws, name, types):
    aws.load(CASES[name]["world"])
    prod = aws.world.clusters["prod"]
    prod["creator"] = aws.world.user_arn("admin")
    aws.follow(aws.report("what-if", *CASES[name]["change"])["change"]["steps"])
    of_roles = {arn.split("/")[-1]: entry["type"] for arn, entry in prod["entries"].items() if ":role/" in arn}
    assert (prod["auth_mode"], of_roles) == ("API", types)
    assert aws.report("audit")["findings"] == []


@pytest.mark.parametrize(
    "change",
    [
        "delete-nodegroup prod typo",
        "delete-nodegroup typo general",
        "delete-stack typo",
        "delete-role typo",
        "auth-mode typo API",
    ],
)
def test_a_mistyped_target_exits_2(aws, change):
    aws.load(SHARED["world"])
    done = aws.run("what-if", *change.split())
    assert done.returncode == 2 and "typo" in done.stderr


def can_be_unchecked(case):
    """Whether its findings rest on reads whose failure sets the exit code only with `--strict`."""
    rules = {expected["rule"] for expected in case["expect"]}
    has_classes = any("node_classes" in (cluster or {}) for cluster in case["world"]["clusters"].values())
    return has_classes or rules <= {"broken-cluster-role", "broken-cni-role"}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"] and "files" not in case])
def test_a_harmful_change_is_never_called_safe_for_want_of_a_read(aws, name):
    world, change = CASES[name]["world"], CASES[name]["change"]
    if can_be_unchecked(CASES[name]):
        change = [*change, "--strict"]
    aws.load(world)
    aws.report("what-if", *change)
    for call in sorted(set(aws.calls) - {"sts:GetCallerIdentity"}):
        aws.load(world | {"faults": world.get("faults", {}) | {call: "AccessDenied"}})
        assert aws.report("what-if", *change)["status"] != 0, call


@pytest.mark.parametrize(
    "name",
    ["plan-deletes-the-oidc-provider", "plan-changes-the-providers-audiences", "plan-changes-the-cni-roles-trust"],
)
def test_a_plan_that_breaks_the_cni_is_never_called_safe_for_want_of_a_read(aws, name):
    plan = json.dumps(CASES[name]["files"]["plan.json"])
    for call in ("eks:ListClusters", "eks:DescribeCluster", "eks:ListNodegroups", "eks:DescribeNodegroup"):
        aws.load(CASES[name]["world"] | {"faults": {call: "AccessDenied"}})
        assert aws.report("what-if", "terraform-plan", "-", "--strict", stdin=plan)["status"] != 0, call


def test_an_unread_aws_auth_counts_when_only_a_node_class_is_left_to_need_its_row(aws):
    case = CASES["delete-nodegroup-unmaps-the-role-of-a-node-class"]
    aws.load(case["world"] | {"faults": {"kube:GetAwsAuth": "AccessDenied"}})
    report = aws.report("what-if", *case["change"])
    assert (report["status"], [finding["rule"] for finding in report["findings"]]) == (3, ["audit-incomplete"])


def test_what_is_unchecked_fails_only_a_strict_run(aws):
    case = CASES["delete-role-of-the-cni-without-a-grant"]
    aws.load(case["world"])
    done = aws.run("what-if", *case["change"])
    assert done.returncode == 0 and "no all-clear" in " ".join(done.stdout.split())
    assert aws.run("what-if", *case["change"], "--strict").returncode == 3


@pytest.mark.parametrize("name", ["plan-moves-the-cni-to-irsa", "plan-deletes-the-cni-association"])
def test_a_plan_fails_no_pipeline_that_lacks_the_permissions_and_the_grant_for_the_cni(aws, name):
    world = CASES[name]["world"]
    denied = ["eks:DescribeAddon", "eks:*PodIdentityAssociation*", "iam:GetOpenIDConnectProvider"]
    cluster = world["clusters"]["prod"] | {"grant": "aws_auth"}
    aws.load(world | {"clusters": {"prod": cluster}, "faults": dict.fromkeys(denied, "AccessDenied")})
    report = aws.report("what-if", "terraform-plan", "-", stdin=json.dumps(CASES[name]["files"]["plan.json"]))
    assert (report["status"], report["findings"]) == (0, [])
    assert "cni" in [item["check"] for item in report["unchecked"]]


def test_a_failed_read_elsewhere_does_not_cloud_the_answer(aws):
    world = SHARED["world"] | {"asgs": {}, "faults": {"cloudformation:*": "AccessDenied"}}
    aws.load(world | {"clusters": world["clusters"] | {"other": {"kube": "forbidden"}}})
    assert {finding["rule"] for finding in aws.report("audit")["findings"]} == {INCOMPLETE}
    assert aws.report("what-if", *SHARED["change"])["status"] == 0


@pytest.mark.parametrize(
    "plan",
    [
        '{"format_version": "1.2", "resource_changes": "hunter2"}',
        '{"format_version": "1.0", "values": {"a": "hunter2"}}',
        "hunter2",
    ],
)
def test_a_file_that_is_no_plan_is_refused_without_being_quoted(aws, plan):
    done = aws.run("what-if", "terraform-plan", "-", stdin=plan)
    assert done.returncode == 2 and "terraform show -json" in done.stderr and "hunter2" not in done.stderr


def test_a_target_that_only_resembles_one_here_exits_2(aws):
    aws.load(SHARED["world"])
    assert aws.run("what-if", "delete-role", "arn:aws:iam::999999999999:role/shared").returncode == 2
    plan = '{"format_version": "1.2", "resource_changes": []}'
    assert [
        aws.run("what-if", "terraform-plan", "-", "--cluster", name, stdin=plan).returncode for name in ("prod", "typo")
    ] == [0, 2]


def test_a_severity_override_hides_no_worsening(aws, tmp_path):
    case = CASES["aws-auth-worsens-a-dangling-row"]
    aws.load(case["world"])
    config = options({"config": '[severity]\ndangling-mapping = "medium"'}, tmp_path)
    assert aws.report("what-if", "aws-auth", "prod", "-", *config, stdin=case["files"]["aws-auth.yaml"])["status"] == 1


def test_the_verdict_names_what_was_checked(aws):
    aws.load({"roles": {"node": None}, "clusters": {"prod": {"region": "eu-west-1", "nodegroups": {"a": "node"}}}})
    assert "0 clusters in `us-east-1`" in " ".join(aws.run("what-if", "delete-role", "node").stdout.split())
    everywhere = aws.run("what-if", "delete-role", "node", "--all-regions")
    assert (everywhere.returncode, everywhere.stderr) == (1, "")
    narrowed = aws.run("what-if", "delete-role", "node", "--all-regions", "--cluster", "prod")
    assert "only the clusters of --cluster" in narrowed.stderr


def test_a_migration_offers_no_switch_while_aws_auth_is_unread(aws):
    aws.load({"roles": {"node": None}, "clusters": {"prod": {"nodegroups": {"a": "node"}, "kube": "forbidden"}}})
    report = aws.report("what-if", "auth-mode", "prod", "API")
    [warning] = report["change"]["steps"]
    assert "Do not switch" in warning["summary"] and "could not be read" in warning["summary"]
    assert (report["status"], warning["commands"]) == (3, [])
