"""CloudFormation's stacks, with their resources, events, exports and change sets."""

import json

from support.services.base import Refusal, Service, tags


class Cloudformation(Service):
    size = "Unused"

    def live(self):
        return {
            name: stack for name, stack in self.here(self.world.stacks).items() if stack["status"] != "DELETE_COMPLETE"
        }

    def named(self):
        wanted = self.params["StackName"]
        name = wanted.split("/")[1] if "/" in wanted else wanted
        return name, self.find(self.world.stacks if "/" in wanted else self.live(), name)

    def stack(self, name):
        stack, root = self.world.stacks[name], name
        while "parent" in self.world.stacks[root]:
            root = self.world.stacks[root]["parent"]
        nesting = (
            {"ParentId": self.world.stack_id(stack["parent"]), "RootId": self.world.stack_id(root)}
            if "parent" in stack
            else {}
        )
        exported = {key: {"ExportName": key, "OutputValue": value} for key, value in stack["exports"].items()}
        outputs = [{"OutputKey": key} | output for key, output in stack.get("outputs", exported).items()]
        state = {
            "StackStatus": stack["status"],
            "StackStatusReason": stack.get("reason"),
            "Tags": tags(stack["tags"]),
            "Parameters": stack["parameters"],
            "Outputs": outputs,
        }
        return {"StackId": self.world.stack_id(name), "StackName": name} | state | nesting

    def resource(self, stack, logical):
        resource = stack["resources"][logical]
        ids = {"LogicalResourceId": logical, "PhysicalResourceId": resource["id"], "ResourceType": resource["type"]}
        return ids | {"ResourceStatus": resource["status"], "ResourceStatusReason": resource.get("reason")}

    def change_set(self):
        """The stack's name, the set's name and the set. An ARN needs no `StackName`."""
        wanted = self.params["ChangeSetName"]
        if wanted.startswith("arn:"):
            *_, name, stack = wanted.split("/")
        else:
            stack, name = self.named()[0], wanted
        change_sets = self.live().get(stack, {}).get("change_sets", {})
        if name not in change_sets:
            raise Refusal(404, "ChangeSetNotFound", f"ChangeSet [{wanted}] does not exist")
        return stack, name, change_sets[name]

    def resource_change(self, stack, change):
        if self.params.get("IncludePropertyValues") != "true":
            change = change | {"BeforeContext": None, "AfterContext": None}
        # Only the world knows the id of a nested stack.
        if resource := self.world.stacks[stack]["resources"].get(change["LogicalResourceId"]):
            change = change | {"PhysicalResourceId": resource["id"]}
        return {"Type": "Resource", "ResourceChange": change}

    def DescribeChangeSet(self):
        stack, name, change_set = self.change_set()
        parent = self.world.stacks[stack].get("parent")
        status, reason, changes = change_set["status"], change_set.get("reason"), change_set["changes"]
        if change_set["pending"]:
            change_set["pending"] -= 1
            status, reason = "CREATE_IN_PROGRESS", None
        if status != "CREATE_COMPLETE":
            changes = []
        elif change_set["omitted"] and self.params.get("IncludePropertyValues") == "true":
            changes = [change for change in changes if change["LogicalResourceId"] not in change_set["omitted"]]
            reason = "[WARN] --include-property-values could not be applied to every resource."
        # Only the root of nested sets can be executed.
        can_run = status == "CREATE_COMPLETE" and not parent
        return self.page("Changes", changes, lambda change: self.resource_change(stack, change)) | {
            "ChangeSetId": self.world.change_set_id(stack, name),
            "ChangeSetName": name,
            "StackId": self.world.stack_id(stack),
            "StackName": stack,
            "Status": status,
            "StatusReason": reason,
            "ExecutionStatus": change_set.get("execution", "AVAILABLE" if can_run else "UNAVAILABLE"),
            "Parameters": change_set["parameters"],
            "IncludeNestedStacks": bool(parent) or any("ChangeSetId" in change for change in changes),
            "ParentChangeSetId": parent and self.world.change_set_id(parent, name),
        }

    def DescribeStacks(self):
        return self.page("Stacks", [self.named()[0]] if "StackName" in self.params else self.live(), self.stack)

    def ListStacks(self):
        return self.page("StackSummaries", self.here(self.world.stacks).keys() - self.live().keys(), self.stack)

    def ListStackResources(self):
        _, stack = self.named()
        return self.page("StackResourceSummaries", stack["resources"], lambda logical: self.resource(stack, logical))

    def GetTemplate(self):
        if "ChangeSetName" in self.params:
            return {"TemplateBody": self.change_set()[2]["template"]}
        _, stack = self.named()
        if "template" in stack:
            return {"TemplateBody": stack["template"]}
        resources = stack["resources"].items()
        return {
            "TemplateBody": json.dumps(
                {"Resources": {key: {"DeletionPolicy": r["deletion_policy"]} for key, r in resources}}
            )
        }

    def DescribeStackEvents(self):
        name, stack = self.named()
        history = stack["events"] or [
            resource | {"resource": logical} for logical, resource in stack["resources"].items()
        ]

        def event(entry):
            subject = (
                self.resource(stack, entry["resource"])
                if "resource" in entry
                else {"PhysicalResourceId": self.world.stack_id(name)}
            )
            return subject | {"ResourceStatus": entry["status"], "ResourceStatusReason": entry.get("reason")}

        return self.page("StackEvents", [stack, *reversed(history)], event)

    def ListExports(self):
        exports = [
            {"ExportingStackId": self.world.stack_id(name), "Name": export, "Value": value}
            for name, stack in self.live().items()
            for export, value in stack["exports"].items()
        ]
        return self.page("Exports", exports)

    def ListImports(self):
        names = [name for name, stack in self.live().items() if self.params["ExportName"] in stack["imports"]]
        if not names:
            raise Refusal(400, "ValidationError", "The export is not imported by any stack.")
        return self.page("Imports", names)
