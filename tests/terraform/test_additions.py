"""`what-if terraform-plan` on real plans that add roles and nodes together, so that most ARNs are unknown until apply.

Terraform plans all of `additions` at once, sound and faulty, and most tests judge one scenario of that by itself.
"""

import json

import pytest

from support.plans import FORMATS, faults, only, scenario_of

WORLD = {
    "roles": {"node": None, "workers": None, "spare": None, "taken": "lambda"},
    "instance_profiles": {"spare": "spare"},
    "clusters": {
        "prod": {"nodegroups": {"general": "node"}},
        "legacy": {"auth_mode": "CONFIG_MAP", "nodegroups": {"general": "node"}},
        "with-cni": {"cni": {}, "nodegroups": {"general": "node"}},
        "no-provider": {"cni": {}, "nodegroups": {"general": "node"}, "oidc_provider": False},
    },
    "asgs": {"own": {"cluster": "prod", "role": "workers"}},
}
TRUST, PERMISSIONS, UNMAPPED = "wrong-trust-policy", "missing-node-permissions", "unmapped-node-role"
# What each scenario leads to when it is faulty. A role whose name is not known yet goes by its address.
FAULTS = {
    "named": [(TRUST, "named")],
    "prefixed": [(TRUST, "aws_iam_role.prefixed")],
    "counted": [(TRUST, "aws_iam_role.counted[1]")],
    "by_key": [(TRUST, 'aws_iam_role.by_key["green.v2"]')],
    "by_value": [(TRUST, 'aws_iam_role.by_value["green"]')],
    "module_instances": [(TRUST, 'module.module_instances["green"].aws_iam_role.this[0]')],
    "given": [(TRUST, "module.given__role.aws_iam_role.this")],
    "overruled": [(TRUST, "module.overruled.aws_iam_role.this[0]")],
    "tried": [(TRUST, "module.tried__first[0].aws_iam_role.this[0]")],
    "one_local": [(TRUST, "module.one_local.aws_iam_role.this")],
    "fargate": [(TRUST, "module.fargate__role.aws_iam_role.this")],
    "config_map_mode": [(TRUST, "module.config_map_mode.aws_iam_role.this[0]")],
    "own_policy": [(PERMISSIONS, "own-policy")],
    "listed": [(PERMISSIONS, "module.listed__role.aws_iam_role.this")],
    "deferred": [(PERMISSIONS, "workers")],
    "own_group": [(TRUST, "module.own_group__role.aws_iam_role.this")],
    "no_entry": [(UNMAPPED, "module.no_entry__role.aws_iam_role.this")],
    "mixed": [(UNMAPPED, "spare")],
    "profile_typo": [("missing-node-role", None)],
    "configured": [("wrong-node-identity", "configured")],
    "new_cluster": [("broken-cluster-role", "module.new_cluster__role.aws_iam_role.this")],
    "auto_mode": [(TRUST, "module.auto_mode__node_role.aws_iam_role.this")],
    "pod_identity": [("broken-cni-role", "module.pod_identity__role.aws_iam_role.this")],
    "irsa": [("broken-cni-role", "aws_iam_role.irsa")],
    "secrets": [(PERMISSIONS, "secrets"), (TRUST, "secrets")],
}
# What the finding of each scenario that AWS would refuse must name.
REFUSALS = {
    "entry_exists": ["aws_eks_access_entry.entry_exists", "workers"],
    "entry_twice": ["aws_eks_access_entry.entry_twice[", "module.entry_twice__role.aws_iam_role.this"],
    "name_taken": ["aws_iam_role.name_taken", "Taken"],
    "known_arn": ["aws_iam_instance_profile.known_arn"],
    "unknown_arn": ["aws_iam_instance_profile.unknown_arn[0]"],
}
OTHERS = ["two_locals", "late_tag", "no_nodes", "not_modelled", "script"]


@pytest.fixture(scope="module")
def additions(terraform):
    terraform.use("additions")
    return terraform


@pytest.fixture(scope="module")
def sound(additions):
    return json.loads(additions.plan().read_text())


@pytest.fixture(scope="module")
def faulty(additions):
    return json.loads(additions.plan("-var=faulty=true").read_text())


@pytest.fixture
def what_if(aws):
    aws.load(WORLD)

    def what_if(plan, *flags):
        return aws.report("what-if", "terraform-plan", "-", *flags, stdin=plan)

    return what_if


def test_every_scenario_has_a_test(faulty):
    assert {scenario_of(change["address"]) for change in faulty["resource_changes"]} == {*FAULTS, *REFUSALS, *OTHERS}


@pytest.mark.parametrize("name", [*FAULTS, "entry_exists", "entry_twice", "name_taken", "known_arn", "no_nodes"])
def test_a_sound_addition_passes(what_if, sound, name):
    report = what_if(only(sound, name))
    assert (faults(report), report["change"]["not_judged"], report["status"]) == ([], [], 0)
    # Nothing says which CNI a cluster will run that is planned without the add-on.
    assert [item["check"] for item in report["unchecked"]] == (["cni"] if name == "new_cluster" else [])


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_addition_fails_for_its_own_role(what_if, faulty, name):
    report = what_if(only(faulty, name))
    assert (faults(report), report["status"]) == (FAULTS[name], 1)


def test_scenarios_in_one_plan_are_not_mistaken_for_each_other(what_if, sound, faulty):
    assert faults(what_if(only(sound, *FAULTS))) == []
    expected = [fault for each in FAULTS.values() for fault in each]
    assert faults(what_if(only(faulty, *FAULTS))) == sorted(expected, key=str)


def test_a_plan_made_with_target_is_judged_like_the_scenario(what_if, additions, faulty):
    targeted = additions.plan("-var=faulty=true", "-target=module.given", "-target=module.given__role")
    assert what_if(targeted.read_text()) == what_if(only(faulty, "given"))


def test_a_local_that_could_be_either_of_two_roles_is_not_guessed(what_if, sound, faulty):
    for plan in (sound, faulty):
        report = what_if(only(plan, "two_locals"))
        assert (faults(report), report["status"]) == ([("audit-incomplete", None)], 3)
        assert "module.two_locals.aws_eks_node_group.this" in json.dumps(report["findings"])


def test_a_group_whose_cluster_tag_is_unknown_is_incomplete(what_if, sound):
    report = what_if(only(sound, "late_tag", "new_cluster"))
    assert (faults(report), report["status"]) == ([("audit-incomplete", None)], 3)
    assert "module.late_tag.aws_autoscaling_group.this" in json.dumps(report["findings"])


def test_no_arn_is_made_up_for_a_role_that_has_no_name_yet(what_if, faulty):
    findings = json.dumps(what_if(json.dumps(faulty))["findings"])
    assert ":role/module." not in findings and ":role/aws_iam_role." not in findings


def test_a_profile_that_a_snapshot_lacks_is_incomplete(aws, what_if, faulty, tmp_path):
    (tmp_path / "snapshot").write_text(aws.run("snapshot").stdout)
    report = what_if(only(faulty, "profile_typo"), "--snapshot", tmp_path / "snapshot")
    assert (faults(report), report["status"]) == ([("audit-incomplete", None)], 3)


def test_a_plan_without_its_configuration_leaves_the_role_unknown(what_if, sound):
    plan = {key: value for key, value in sound.items() if key != "configuration"}
    report = what_if(only(plan, "prefixed"))
    assert (faults(report), report["status"]) == ([("audit-incomplete", None)], 3)


@pytest.mark.parametrize("name", REFUSALS)
def test_what_aws_would_refuse_is_named(what_if, faulty, name):
    report = what_if(only(faulty, name))
    [finding] = report["findings"]
    assert (finding["rule"], finding["severity"], report["status"]) == ("change-will-fail", "medium", 1)
    assert [word for word in REFUSALS[name] if word not in json.dumps(finding)] == []


def test_the_rest_of_a_plan_that_will_fail_is_still_judged(what_if, faulty):
    report = what_if(only(faulty, "named", *REFUSALS))
    assert [rule for rule, _ in faults(report)] == ["change-will-fail"] * len(REFUSALS) + [TRUST]


def test_a_stack_is_listed_as_not_judged_and_a_queue_is_not(aws, what_if, sound):
    plan = only(sound, "not_modelled")
    report = what_if(plan)
    assert (report["change"]["not_judged"], report["status"]) == (["aws_cloudformation_stack.not_modelled"], 0)
    assert "not judged" in " ".join(aws.run("what-if", "terraform-plan", "-", stdin=plan).stdout.lower().split())


def test_a_script_fails_the_gate_only_if_it_mentions_aws_auth(what_if, sound, faulty):
    assert what_if(only(sound, "script"))["status"] == 0
    report = what_if(only(faulty, "script"))
    assert (faults(report), report["status"]) == ([("audit-incomplete", None)], 3)
    assert "terraform_data.script" in json.dumps(report["findings"])


@pytest.mark.parametrize("output", FORMATS)
def test_a_sensitive_value_is_never_printed(aws, faulty, output):
    aws.load(WORLD)
    plan = json.dumps(faulty)
    done = aws.run("what-if", "terraform-plan", "-", "--format", output, stdin=plan)
    assert done.returncode == 1 and "secrets" in done.stdout
    # The second is the first as a launch template holds it.
    for secret in ("hunter2", "aHVudGVyMg"):
        assert secret in plan and secret not in done.stdout + done.stderr
