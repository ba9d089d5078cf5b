"""Terraform plans: one scenario cut out of a real plan, and plans written by hand in the same form."""

import json
import re

FORMATS = ["text", "json", "markdown", "sarif"]


def scenario_of(address):
    """The name of the root module's block that an address lies in, up to any `__`."""
    return re.match(r"(?:data\.)?\w+\.(\w+)", address)[1].partition("__")[0]


def only(plan, *scenarios):
    """The text of the plan with only the changes of these scenarios, as `-target` would leave it."""
    changes = [change for change in plan["resource_changes"] if scenario_of(change["address"]) in scenarios]
    assert {scenario_of(change["address"]) for change in changes} == set(scenarios)
    return json.dumps(plan | {"resource_changes": changes})


def faults(report):
    """The rule and the role of each finding, in an order that does not depend on severities."""
    return sorted(((finding["rule"], finding["role"]) for finding in report["findings"]), key=str)


def change(address, before=None, after=None, unknown=(), actions=None):
    """One of `resource_changes`. `unknown` names the attributes that are known only after apply."""
    *modules, kind, name = address.split(".")
    name, _, index = name.removesuffix("]").partition("[")
    if actions is None:
        actions = [
            "create" if before is None else "delete" if after is None else "no-op" if before == after else "update"
        ]
    values = {"actions": actions, "before": before, "after": after, "after_unknown": dict.fromkeys(unknown, True)}
    resource = {"address": address, "mode": "managed", "type": kind, "name": name, "change": values}
    if modules:
        resource["module_address"] = ".".join(modules)
    if index:
        resource["index"] = json.loads(index)
    return resource


def referring_to(*attributes):
    """An expression. Terraform lists each attribute and then the resource or module that has it."""
    references = []
    for attribute in attributes:
        references.append(attribute)
        if not attribute.startswith(("var.", "local.", "each.")):
            references.append(attribute.rpartition(".")[0])
    return {"references": references}


def block(address, **expressions):
    """A resource in `configuration`. Its address does not say which module it is in."""
    kind, name = address.split(".")
    return {"address": address, "mode": "managed", "type": kind, "name": name, "expressions": expressions}


def plan(*changes, **root_module):
    """The text of a plan. The keywords are the parts of the root module's configuration."""
    configuration = {"root_module": root_module}
    return json.dumps({"format_version": "1.2", "resource_changes": changes, "configuration": configuration})


def trust_policy(service):
    statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": f"{service}.amazonaws.com"}}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})
