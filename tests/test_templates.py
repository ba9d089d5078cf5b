"""The templates against the code, the samples and the docs."""

import json
import re

from botocore import xform_name

from support.commands import model
from support.fake_aws import ROOT
from support.templates import actions, patterns, statements, template

AUDITOR, MEMBER = template("template")["Resources"], template("member")["Resources"]
POLICY = statements(AUDITOR["Role"])
CRATES = {"eventbridge": "events"}


def calls_in(file):
    """The IAM actions of the SDK operations that a source file invokes, which must be those that it names."""
    text = file.read_text()
    services = {CRATES.get(crate, crate) for crate in re.findall(r"aws_sdk_(\w+)", text)}
    methods = set(re.findall(r"\.(\w+)\(\)", text))
    operations = [(service, name) for service in services for name in model(service).operation_names]
    made = {f"{service}:{name}" for service, name in operations if xform_name(name) in methods}
    assert all(f"Call::{action.split(':')[1]}" in text for action in made), f"{file} makes a call under another action's name"
    return made


def test_the_role_allows_exactly_the_calls_that_the_code_makes():
    made = {action for file in ROOT.glob("src/**/*.rs") if file.name != "doctor.rs" for action in calls_in(file)}
    allowed = {
        action for sid, statement in POLICY.items() if not sid.startswith("Platform") for action in actions(statement)
    }
    assert made - {"sts:GetCallerIdentity"} == allowed


def test_all_that_it_may_do_to_an_audited_account_is_read():
    assert all(re.match(r"\w+:(Get|List|Describe)", action) for action in actions(POLICY["Read"]))
    assert statements(MEMBER["MemberRole"]) == {"Read": POLICY["Read"]}


def test_the_docs_give_a_reason_for_every_action_and_no_other():
    rows = [
        line.split("|") for line in (ROOT / "docs/permissions.md").read_text().splitlines() if line.startswith("| `")
    ]
    documented = {action for _, names, reason, _ in rows if reason.strip() for action in re.findall("`(.+?)`", names)}
    assert documented == {action for statement in POLICY.values() for action in actions(statement)} | calls_in(
        ROOT / "src/io/doctor.rs"
    )


def test_the_event_patterns_match_the_samples_and_nothing_is_unsampled(emulator):
    events, rules = emulator.client("events"), patterns(AUDITOR)
    assert patterns(MEMBER) == rules and all(len(json.dumps(rule)) <= 2048 for rule in rules)
    samples = [json.loads(file.read_text()) for file in ROOT.glob("events/*.json")]
    samples = [sample for sample in samples if sample.get("detail")]

    def matching(sample):
        return [
            rule
            for rule in rules
            if events.test_event_pattern(EventPattern=json.dumps(rule), Event=json.dumps(sample))["Result"]
        ]

    assert [sample["detail"] for sample in samples if len(matching(sample)) != 1] == []
    assert {sample["detail-type"] for sample in samples} == {rule["detail-type"][0] for rule in rules}
    assert {sample["detail"].get("eventName") for sample in samples} - {None} == set(rules[0]["detail"]["eventName"])


def test_the_template_sets_every_variable_that_the_function_reads():
    read = set(re.findall(r'"(AUDITOR_\w+)"', (ROOT / "src/io/monitor/settings.rs").read_text()))
    assert set(AUDITOR["Function"]["Properties"]["Environment"]["Variables"]) == read


def test_the_queue_admits_only_the_stacks_own_rules():
    [statement] = AUDITOR["QueuePolicy"]["Properties"]["PolicyDocument"]["Statement"]
    admitted = {arn["Fn::GetAtt"][0] for arn in statement["Condition"]["ArnEquals"]["aws:SourceArn"]}
    assert admitted == {name for name, resource in AUDITOR.items() if resource["Type"] == "AWS::Events::Rule"}
