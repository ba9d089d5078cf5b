"""The function under the Runtime API, with its ledger in ministack's DynamoDB."""

import json
import time

import pytest

from support.cases import load
from support.fake_aws import ROOT
from support.monitor import HEALTHY, SWEEP, TOUCH, UNMAPPED, WATCH, WIPED, batch, event, world
from support.world import REGION

MEMBER = "444455556666"


def test_every_sample_is_handled_and_junk_is_survived(aws, start):
    aws.load(WIPED)
    monitor = start(table="")
    assert "expected an EventBridge event" in monitor.invoke({"key1": 1}, expect="error")["errorMessage"]
    for file in sorted(ROOT.glob("events/*.json")):
        assert not monitor.invoke(event(file.stem)).get("batchItemFailures"), file.name
    assert monitor.news(TOUCH) == monitor.news(TOUCH) == [("opened", UNMAPPED)]
    lines = [json.loads(line) for line in monitor.log.read_text().splitlines()]
    assert any(
        line.get("Sweeps") == 1
        and {"Name": "Sweeps", "Unit": "Count"} in line["_aws"]["CloudWatchMetrics"][0]["Metrics"]
        for line in lines
    )


def test_a_change_is_announced_once_with_its_reason(start):
    monitor = start()
    assert monitor.after(WIPED, TOUCH) == [("opened", UNMAPPED)]
    slack = json.loads(monitor.alerts[0]["https"])["content"]["description"]
    assert "`platform-deployer/alice`" in slack and "kubectl --context" in slack
    assert monitor.news(TOUCH) == monitor.news(SWEEP) == []
    without_role = WIPED | {"roles": {}, "deleted_roles": ["prod-eks-node"]}
    assert monitor.after(without_role, SWEEP) == [("opened", "missing-node-role"), ("superseded", UNMAPPED)]
    assert monitor.after(HEALTHY, SWEEP) == [("fixed", "missing-node-role")]
    monitor.after(WIPED, SWEEP)
    assert start(clusters="!prod").news(SWEEP) == [("out-of-scope", UNMAPPED)]
    monitor.after(world(aws_auth={"mapRoles": "- rolearn:"}, nodegroups={}), SWEEP)
    assert monitor.after({}, SWEEP) == [("gone", "blank-role-arn")] and "white_check_mark" not in json.dumps(
        monitor.alerts
    )


def test_nothing_resolves_while_any_one_read_is_denied(aws, start):
    faulty, monitor = load("rules")["many-faults-at-once"]["world"], start()
    monitor.after(faulty, SWEEP)
    for call in sorted(call for call in aws.calls if not call.startswith(("sns", "sts"))):
        news = monitor.after(faulty | {"faults": {call: "AccessDenied"}}, SWEEP)
        assert [change for change in news if change[1] != "audit-incomplete"] == [], call
        monitor.after(faulty, SWEEP)


def test_a_failed_publish_fails_the_invocation_and_loses_nothing(aws, start):
    monitor = start()
    aws.change(WIPED | {"faults": {"sns:Publish": {"kind": "AccessDenied", "match": "findings"}}})
    assert monitor.invoke(TOUCH, expect="error")["errorType"] == "CallFailed"
    assert [sent["TopicArn"] for sent in aws.published] == ["alerts"]
    assert (monitor.after(WIPED, TOUCH), monitor.alerts) == ([("opened", UNMAPPED)], [])


def test_a_batch_shares_a_look_and_fails_only_its_poison(aws, start):
    aws.change(WIPED)
    answer = start().invoke(batch(TOUCH, "poison", event("eks-delete-nodegroup")))
    assert (answer, aws.calls["kube:GetAwsAuth"]) == ({"batchItemFailures": [{"itemIdentifier": "1"}]}, 1)


def test_near_its_deadline_it_hands_work_back_and_holds_no_claim(aws, start):
    monitor = start()
    aws.change(WIPED | {"faults": {"sns:Publish": "500"}})
    monitor.seconds = 2
    assert monitor.invoke(batch(TOUCH)) == {"batchItemFailures": [{"itemIdentifier": "0"}]}
    monitor.seconds = 60
    assert monitor.after(WIPED, TOUCH) == [("opened", UNMAPPED)]


def test_a_second_look_confirms_and_carries_the_cause(aws, start):
    monitor = start(queue_url="queue", settle_seconds=1)
    assert monitor.after(WIPED, TOUCH) == []
    [message] = aws.queued
    time.sleep(message["DelaySeconds"])
    assert monitor.news(batch(json.loads(message["MessageBody"]))) == [("opened", UNMAPPED)]
    assert monitor.changes[0]["finding"]["cause"]["event"] == "UpdateNodegroupConfig"


def test_work_in_progress_is_followed_with_growing_delays_up_to_the_cap(aws, start):
    monitor, delays = start(queue_url="queue"), []
    monitor.after(world(status="UPDATING"), TOUCH)
    while aws.queued:
        message = aws.queued.pop()
        delays.append(message["DelaySeconds"])
        monitor.news(batch(json.loads(message["MessageBody"])))
    assert delays == [5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 900, 900]


def test_the_watch_sees_edits_and_pages_on_a_lock_out(aws, start):
    monitor = start()
    assert monitor.after(HEALTHY, SWEEP) == monitor.news(WATCH) == []
    assert aws.calls == {"eks:DescribeCluster": 1, "kube:GetAwsAuth": 1}
    assert monitor.after(WIPED, WATCH) == [("opened", UNMAPPED)]
    assert monitor.after(HEALTHY, WATCH) == [("fixed", UNMAPPED)]
    assert monitor.after(world(kube="unauthorized"), WATCH) == [("opened", "audit-incomplete")]
    finding = monitor.changes[0]["finding"]
    assert finding["severity"] == "critical" and "prod-eks-node" in finding["evidence"][0]
    assert [command.split()[:2] for command in finding["fix"]["commands"]] == [["eks-role-auditor", "restore"]] * 2


def test_a_lock_out_is_no_second_page_if_the_nodes_had_no_row_left(monitor):
    assert monitor.after(WIPED, SWEEP) == [("opened", UNMAPPED)]
    assert monitor.after(world(kube="unauthorized"), WATCH) == [("opened", "audit-incomplete")]
    assert monitor.changes[0]["finding"]["severity"] == "high"


def test_the_first_watch_of_a_deployment_sweeps(start):
    monitor = start(queue_url="queue")
    monitor.after(
        HEALTHY | {"stacks": {"own": {"resources": {"Role": "own"}}}, "deleted_roles": ["own"]},
        event("cfn-delete-stack-by-name", stackName="own"),
    )
    assert monitor.after(HEALTHY | {"clusters": {"new": WIPED["clusters"]["prod"]}}, WATCH) == [("opened", UNMAPPED)]


def test_only_events_that_concern_nodes_reach_a_cluster(start):
    monitor = start()
    spec = HEALTHY | {"stacks": {"app": {"resources": {"Role": "app"}}}, "deleted_roles": ["app"]}
    spec |= {"asgs": {"web": None}}
    monitor.after(spec, SWEEP)
    unrelated = [event("iam-detach-role-policy", roleName="app"), event("cfn-delete-stack-by-name", stackName="app")]
    for payload in [*unrelated, event("iam-create-policy-version"), event("asg-update", autoScalingGroupName="web")]:
        assert (monitor.news(payload), monitor.touched_a_cluster()) == ([], False)
    assert monitor.after(spec | {"roles": {"prod-eks-node": "none"}}, event("iam-update-assume-role-policy")) == [
        ("opened", "wrong-trust-policy")
    ]
    karpenter = {"prod_1526385052746": {"role": "new", "path": f"/karpenter/{REGION}/prod/1/"}}
    spec |= {"roles": {"prod-eks-node": "none", "new": None}, "instance_profiles": karpenter}
    assert monitor.after(spec, event("iam-create-instance-profile")) == [("opened", UNMAPPED)]


def test_karpenter_ending_its_nodes_is_no_recovery(start):
    monitor, spec = (
        start(),
        {"roles": {"node": None}, "instance_profiles": {"node": "node"}, "clusters": {"prod": {"unmapped": ["node"]}}},
    )
    assert monitor.after(spec | {"instances": {"a": {"cluster": "prod", "profile": "node"}}}, SWEEP) == [
        ("opened", UNMAPPED)
    ]
    assert monitor.after(spec, SWEEP) == monitor.news(SWEEP) == []
    assert monitor.after(spec | {"clusters": {"prod": {"access_entries": {"node": None}}}}, SWEEP) == [
        ("fixed", UNMAPPED)
    ]


def test_a_sweep_fans_out_reads_iam_once_an_account_and_forgets_those_that_leave(aws, start):
    monitor = start(queue_url="queue", accounts="organization", regions="all")
    member = WIPED | {"clusters": WIPED["clusters"] | {"far": WIPED["clusters"]["prod"] | {"region": "eu-west-1"}}}
    assert monitor.after({"other_accounts": {MEMBER: member}}, SWEEP) == [("opened", UNMAPPED)] * 2
    assert [
        aws.calls[call]
        for call in ("iam:GetAccountAuthorizationDetails", "iam:GetRole", "sts:AssumeRole", "sqs:SendMessage")
    ] == [2, 0, 1, 5]
    denied = {"other_accounts": {MEMBER: member}, "faults": {"organizations:*": "AccessDenied"}}
    assert monitor.after(denied, SWEEP) == [("opened", "audit-incomplete")]
    assert monitor.after({}, SWEEP) == [("fixed", "audit-incomplete"), ("gone", UNMAPPED), ("gone", UNMAPPED)]


def test_a_report_past_lambdas_limit_says_how_to_narrow_it(aws, start):
    aws.change({"roles": {f"-{n:060}": "lambda" for n in range(8000)}})
    assert 'narrow it with "account"' in start().invoke({}, expect="error")["errorMessage"]


def test_a_version_1_ledger_opens_whole(emulator, start):
    monitor, stored = start(), ROOT / "tests/data/ledger-v1.json"
    for item in json.loads(stored.read_text()):
        emulator.client("dynamodb").put_item(TableName=monitor.table, Item=item)
    assert monitor.after(HEALTHY, WATCH) == [("fixed", UNMAPPED)]
    assert monitor.changes[0]["finding"]["affected"] == [{"kind": "managed-node-group", "name": "workers", "nodes": 1}]


def test_a_ledger_from_a_newer_release_is_left_alone(emulator, start):
    monitor = start()
    emulator.client("dynamodb").put_item(
        TableName=monitor.table, Item={"pk": {"S": "known"}, "sk": {"S": "a"}, "version": {"N": "2"}}
    )
    assert "not of version 1" in monitor.invoke(SWEEP, expect="error")["errorMessage"]


def test_a_look_at_one_cluster_leaves_what_is_known_of_another(start):
    prod = HEALTHY["clusters"]["prod"] | {"unmapped": ["node"]}
    spec = {
        "roles": {"prod-eks-node": None, "node": None},
        "clusters": {"prod": prod, "staging": None},
        "instances": {"a": {"cluster": "prod", "role": "node"}},
    }
    monitor = start()
    assert monitor.after(spec, SWEEP) == [("opened", UNMAPPED)]
    assert monitor.news(event("eks-update-nodegroup-config", name="staging")) == []
    prod["aws_auth"] = {}
    assert monitor.after(spec, WATCH) == [("opened", UNMAPPED)]
    assert monitor.after({}, SWEEP) == [("gone", UNMAPPED)] * 2


def test_a_fanned_out_sweep_joins_a_stack_to_nodes_in_another_region(start):
    monitor, spec = start(queue_url="queue", regions=f"{REGION},eu-west-1"), world(region="eu-west-1")
    monitor.after(spec, SWEEP)
    stacks = {"iam": {"status": "DELETE_FAILED", "resources": {"Role": "prod-eks-node"}}}
    assert monitor.after(spec | {"stacks": stacks}, SWEEP) == [("opened", "stack-deletes-live-role")]
    assert (monitor.news(SWEEP), monitor.after(spec, SWEEP)) == ([], [("gone", "stack-deletes-live-role")])


def test_getting_worse_is_never_called_fixed(start):
    monitor = start()
    shared = {"asgs": {"own": {"cluster": "prod", "role": "prod-eks-node"}}}
    assert monitor.after(HEALTHY | shared, SWEEP) == [("opened", "shared-node-role")]
    assert ("superseded", "shared-node-role") in monitor.after(
        world(aws_auth={"mapRoles": "- rolearn:\n"}) | shared, SWEEP
    )
    assert ("superseded", "blank-role-arn") in monitor.after(
        world(aws_auth={"mapRoles": "- rolearn:\n["}) | shared, SWEEP
    )


@pytest.mark.parametrize("trigger", [TOUCH, event("iam-create-role")], ids=["cluster", "role"])
def test_a_denied_call_ends_only_once_it_has_worked(start, trigger):
    monitor, denied = start(), HEALTHY | {"faults": {"iam:GetRole": "AccessDenied"}}
    monitor.after(HEALTHY | {"clusters": {}}, SWEEP)
    assert monitor.after(denied, trigger) == [("opened", "audit-incomplete")]
    assert "fixed" not in dict(monitor.news(SWEEP))
    assert set(monitor.after(HEALTHY, SWEEP)) == {("fixed", "audit-incomplete")}


def test_two_passing_failures_do_not_add_up_to_a_page(aws, start):
    monitor = start(queue_url="queue", settle_seconds=1)
    for _ in range(2):
        assert monitor.after(HEALTHY | {"faults": {"ec2:*": "AccessDenied"}}, TOUCH) == []
        time.sleep(1)
        assert monitor.after(HEALTHY, batch(json.loads(aws.queued.pop()["MessageBody"]))) == []


def test_a_lock_out_outlasts_a_dropped_connection(start):
    monitor = start()
    monitor.after(HEALTHY, SWEEP)
    assert [monitor.after(world(kube=state), WATCH) for state in ("unauthorized", "refused", "unauthorized")] == [
        [("opened", "audit-incomplete")],
        [],
        [],
    ]


def test_an_event_from_outside_the_organization_assumes_no_role(aws, start):
    assert start(accounts="organization").after(WIPED, TOUCH | {"account": MEMBER}) == []
    assert not aws.calls["sts:AssumeRole"]
