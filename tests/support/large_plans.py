"""Plans of about `n` resources in which new roles have no names yet, so that only references lead from groups to them."""

import json

from support.plans import block, change, referring_to, trust_policy

# The resources of one team: a role, its attachments, a node group, and the rest, which bear on nothing.
TEAM_SIZE = 10
# One team in so many has a role that only Lambda may assume.
FAULTY_EVERY = 50
TAGS = {f"tag-{number}": "a value of the usual length" for number in range(10)}
ROLE, GROUP = "aws_iam_role.this", "aws_eks_node_group.this"


def team(number, policies, role_module, group_module):
    """The changes of one team, whose role is in one module and whose group is in another."""
    trust = trust_policy("ec2" if number % FAULTY_EVERY else "lambda")
    role = {"name_prefix": f"team-{number}-", "path": "/", "assume_role_policy": trust, "tags": TAGS}
    group = {"cluster_name": "prod", "scaling_config": [{"desired_size": 2}], "tags": TAGS}
    changes = [
        change(f"{role_module}.{ROLE}", after=role, unknown=["arn", "id", "name"]),
        change(f"{group_module}.{GROUP}", after=group, unknown=["arn", "id", "node_group_name", "node_role_arn"]),
    ]
    for index, policy in enumerate(policies):
        address = f"{role_module}.aws_iam_role_policy_attachment.this[{index}]"
        changes.append(change(address, after={"policy_arn": policy}, unknown=["id", "role"]))
    for index in range(TEAM_SIZE - len(changes)):
        address = f"{group_module}.aws_sqs_queue.this[{index}]"
        changes.append(change(address, after={"name": f"team-{number}-{index}", "tags": TAGS}, unknown=["arn", "id"]))
    return changes


def role_module():
    attachment = block("aws_iam_role_policy_attachment.this", role=referring_to(f"{ROLE}.name"))
    return {
        "resources": [block(ROLE), attachment | {"count_expression": referring_to("var.policies")}],
        "outputs": {"arn": {"expression": referring_to(f"{ROLE}.arn")}},
    }


def group_module():
    queues = block("aws_sqs_queue.this") | {"count_expression": referring_to("var.queues")}
    return {
        "resources": [block(GROUP, node_role_arn=referring_to("var.role_arn")), queues],
        "variables": {"role_arn": {}},
    }


def pair_of_calls(role_name, group_name):
    return {
        role_name: {"module": role_module()},
        group_name: {"module": group_module(), "expressions": {"role_arn": referring_to(f"module.{role_name}.arn")}},
    }


def whole_plan(changes, module_calls):
    """Terraform writes every value a second time, in `planned_values`."""
    values = [{"address": each["address"], "values": each["change"]["after"]} for each in changes]
    return json.dumps(
        {
            "format_version": "1.2",
            "planned_values": {"root_module": {"resources": values}},
            "resource_changes": changes,
            "configuration": {"root_module": {"module_calls": module_calls}},
        }
    )


def with_calls_for_each_team(n, policies):
    changes, calls = [], {}
    for number in range(n // TEAM_SIZE):
        changes += team(number, policies, f"module.role_{number}", f"module.group_{number}")
        calls |= pair_of_calls(f"role_{number}", f"group_{number}")
    return whole_plan(changes, calls)


def with_an_instance_for_each_team(n, policies):
    changes = []
    for number in range(n // TEAM_SIZE):
        parent = f'module.team["{number}"]'
        changes += team(number, policies, f"{parent}.module.role", f"{parent}.module.group")
    call = {
        "for_each_expression": referring_to("var.teams"),
        "module": {"module_calls": pair_of_calls("role", "group")},
    }
    return whole_plan(changes, {"team": call})
