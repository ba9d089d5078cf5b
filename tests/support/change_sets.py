"""Works out what CloudFormation would say of a stack and of a change set on it, from the old and the new template.

`Stack.add_to` puts the result in a world's description, with the roles, profiles and policies that the old template made.
"""

import copy
import json
import re
from dataclasses import dataclass, field

from cfnlint.decode import cfn_yaml
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from support import templates
from support.roles import MANAGED
from support.world import ACCOUNT, REGION

NAME = "next"
NESTED = "AWS::CloudFormation::Stack"
KNOWN_AFTER_APPLY = "{{changeSet:KNOWN_AFTER_APPLY}}"
# Stands in a text for a value to come: `new` if it surely differs from the present one, and `maybe` if it may.
PENDING = re.compile(r"<(new|maybe) ([^>]*)>")
NAME_PROPERTIES = ["RoleName", "InstanceProfileName", "ManagedPolicyName", "NodegroupName", "FargateProfileName"]
NAME_PROPERTIES += ["AutoScalingGroupName", "LaunchConfigurationName", "Name"]
POLICY_ATTRIBUTES = ["DeletionPolicy", "UpdateReplacePolicy"]


@dataclass
class Stack:
    """A template is a text or a dictionary. A stack with no `old` one is yet to be made. With no `new` one it keeps it.

    `ids` gives the physical ids that are not the resource's name or `STACK-LOGICAL`. `nested` gives the nested stacks
    by logical id. `change_set` is laid over the change set, whose keys are those of `CHANGE_SET` in `shapes.py`.
    """

    name: str
    old: dict | str | None
    new: dict | str | None = None
    ids: dict = field(default_factory=dict)
    parameters: dict = field(default_factory=dict)
    new_parameters: dict = field(default_factory=dict)
    nested: dict = field(default_factory=dict)
    has_nested_sets: bool = True
    change_set: dict = field(default_factory=dict)
    region: str = REGION

    def add_to(self, world):
        world = copy.deepcopy(world)
        others = world.setdefault("stacks", {}).values()
        exports = {name: value for other in others for name, value in other.get("exports", {}).items()}
        deployed = Deployed(self, self.old, self.parameters, exports)
        deployed.add_to(world)
        Proposed(deployed, self.parameters | self.new_parameters).add_to(world)
        return world

    def deployed(self):
        return Deployed(self, self.old, self.parameters, {})


def change_set_arn(stack):
    return f"arn:aws:cloudformation:{stack.region}:{ACCOUNT}:changeSet/{NAME}/{stack.name}"


def text_of(template):
    return template if isinstance(template, str) else json.dumps(template)


def recreation(kind, name):
    """Whether changing this property replaces the resource, by the resource's schema."""
    if not kind.startswith("AWS::") or kind == "AWS::CloudFormation::CustomResource":
        return "Conditionally"
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(REGION, kind).schema
    if f"/properties/{name}" in schema.get("createOnlyProperties", []):
        return "Always"
    return "Conditionally" if f"/properties/{name}" in schema.get("conditionalCreateOnlyProperties", []) else "Never"


class Evaluated(templates.Stack):
    """A template with its parameters. A subclass says what `reference` to a resource and `imported` give."""

    def __init__(self, stack, template, parameters, exports):
        self.stack, self.exports, self.imports = stack, exports, set()
        self.text = text_of(template) if template else ""
        parse = json.loads if self.text.startswith("{") else cfn_yaml.loads
        self.template = parse(self.text) if template else {"Resources": {}}
        self.declared = self.template.get("Parameters", {})
        self.parameters = {name: parameters.get(name, each.get("Default")) for name, each in self.declared.items()}
        self.secrets = [self.parameters[name] for name, each in self.declared.items() if each.get("NoEcho")]
        pseudo = {"AccountId": ACCOUNT, "Region": stack.region, "StackName": stack.name, "Partition": "aws"}
        pseudo |= {"URLSuffix": "amazonaws.com", "NoValue": templates.NO_VALUE}
        self.values = {f"AWS::{name}": value for name, value in pseudo.items()}
        for name, value in self.parameters.items():
            self.values[name] = value.split(",") if "List" in self.declared[name]["Type"] else value

    def properties(self, logical):
        return self.resolve(self.template["Resources"][logical].get("Properties", {}))

    def kind(self, logical):
        return self.template["Resources"][logical]["Type"]

    def call(self, function, argument):
        match function:
            case "Ref" if argument not in self.values:
                return self.reference(argument, None)
            case "Fn::GetAtt":
                return self.reference(*(argument.split(".", 1) if isinstance(argument, str) else argument))
            case "Fn::Sub":
                text, variables = [argument, {}] if isinstance(argument, str) else argument
                filled = re.sub(r"\$\{([^!].*?)\}", lambda found: self.variable(found[1], variables), text)
                return filled.replace("${!", "${")
            case "Fn::ImportValue":
                return self.imported(self.resolve(argument))
            case "Fn::FindInMap":
                mapping, first, second = self.resolve(argument)
                return self.template["Mappings"][mapping][first][second]
            case "Fn::Select":
                index, items = self.resolve(argument)
                pending = PENDING.search(json.dumps(items))
                return pending[0] if pending else items[int(index)]
            case "Fn::GetAZs":
                return [f"{self.stack.region}{letter}" for letter in "abc"]
            case "Fn::Base64":
                return self.resolve(argument)
        return super().call(function, argument)

    def variable(self, name, variables):
        return str(self.resolve(variables.get(name, {"Fn::GetAtt" if "." in name else "Ref": name})))

    def shown(self, value):
        """As a change set shows it: every scalar is a text, and one that holds a secret or a value to come is hidden."""
        if isinstance(value, dict):
            return {key: self.shown(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.shown(part) for part in value]
        text = json.dumps(value) if isinstance(value, bool) else str(value)
        if PENDING.search(text):
            return KNOWN_AFTER_APPLY
        return "****" if any(secret in text for secret in self.secrets) else text

    def context(self, logical):
        resource = self.template["Resources"][logical]
        policies = {key: resource[key] for key in POLICY_ATTRIBUTES if key in resource}
        return json.dumps(self.shown({"Properties": self.properties(logical)} | policies))

    def listed_parameters(self):
        listed = []
        for name, value in self.parameters.items():
            if pending := PENDING.search(str(value)):
                value = f"{{{{IntrinsicFunction:{pending[2]}/Fn::GetAtt}}}}"
            parameter = {"ParameterKey": name, "ParameterValue": "****" if value in self.secrets else value}
            if self.declared[name]["Type"].startswith("AWS::SSM::Parameter::Value"):
                parameter |= {"ParameterValue": self.declared[name]["Default"], "ResolvedValue": value}
            listed.append(parameter)
        return listed


class Deployed(Evaluated):
    """The stack as it is."""

    def physical_id(self, logical):
        if logical in self.stack.ids:
            return self.stack.ids[logical]
        written = self.template["Resources"][logical].get("Properties", {})
        names = [self.resolve(written[key]) for key in NAME_PROPERTIES if key in written]
        name = next((name for name in names if name is not templates.NO_VALUE), f"{self.stack.name}-{logical}")
        match self.kind(logical):
            case "AWS::EKS::Nodegroup":
                return f"{self.resolve(written['ClusterName'])}/{name}"
            case "AWS::EKS::FargateProfile":
                return f"{self.resolve(written['ClusterName'])}|{name}"
            case "AWS::EKS::AccessEntry":
                return f"{self.resolve(written['PrincipalArn'])}|{self.resolve(written['ClusterName'])}"
            case "AWS::IAM::ManagedPolicy":
                return f"arn:aws:iam::{ACCOUNT}:policy/{name}"
            case "AWS::IAM::Policy":
                return f"{self.stack.name}-{logical}"
            case "AWS::IAM::RolePolicy":
                return f"{self.resolve(written['PolicyName'])}|{name}"
        return name

    def reference(self, logical, attribute):
        kind, name = self.kind(logical), self.physical_id(logical)
        if kind == NESTED and attribute:
            return self.child(logical).outputs()[attribute.removeprefix("Outputs.")]["OutputValue"]
        if attribute == "Arn" and kind in ("AWS::IAM::Role", "AWS::IAM::InstanceProfile"):
            path = self.resolve(self.template["Resources"][logical]["Properties"].get("Path", "/"))
            return f"arn:aws:iam::{ACCOUNT}:{'role' if kind.endswith('Role') else 'instance-profile'}{path}{name}"
        if attribute == "LatestVersionNumber":
            return "1"
        return f"{name}.{attribute}" if attribute else name

    def imported(self, export):
        self.imports.add(export)
        return self.exports[export]

    def child(self, logical):
        child = self.stack.nested[logical]
        parameters = self.properties(logical).get("Parameters", {}) if child.old else {}
        return Deployed(child, child.old, parameters, self.exports)

    def outputs(self):
        return {
            key: {"OutputValue": self.resolve(output["Value"])}
            | ({"ExportName": self.resolve(output["Export"]["Name"])} if "Export" in output else {})
            for key, output in self.template.get("Outputs", {}).items()
            if "Condition" not in output or self.holds(output["Condition"])
        }

    def add_to(self, world, **nesting):
        """A nested stack that imports from a sibling must come after it."""
        for logical in self.stack.nested:
            self.child(logical).add_to(world, parent=self.stack.name, logical_id=logical)
        resources = {}
        # A policy is attached to roles, which must be there first.
        for logical in sorted(self.resources(), key=lambda logical: self.kind(logical) != "AWS::IAM::Role"):
            resources[logical] = {"id": self.physical_id(logical), "type": self.kind(logical)}
            add_to_iam(world, self.kind(logical), self.physical_id(logical), self.properties(logical))
        outputs = self.outputs()
        exports = {each["ExportName"]: each["OutputValue"] for each in outputs.values() if "ExportName" in each}
        self.exports.update(exports)
        world["stacks"][self.stack.name] = nesting | {
            "status": "UPDATE_COMPLETE" if self.stack.old else "REVIEW_IN_PROGRESS",
            "region": self.stack.region,
            "template": self.text,
            "parameters": self.listed_parameters(),
            "resources": resources,
            "outputs": outputs,
            "exports": exports,
            "imports": sorted(self.imports),
        }


def add_to_iam(world, kind, physical_id, properties):
    roles = world.setdefault("roles", {})
    match kind:
        case "AWS::IAM::Role":
            arns = {arn.split("/")[-1]: arn for arn in properties.get("ManagedPolicyArns", [])}
            roles[physical_id] = {
                "trust": properties["AssumeRolePolicyDocument"],
                "path": properties.get("Path", "/"),
                # Of AWS's policies, a world has only those that bear on nodes.
                "policies": [name for name, arn in arns.items() if name in MANAGED or ACCOUNT in arn],
                "inline": {each["PolicyName"]: each["PolicyDocument"] for each in properties.get("Policies", [])},
            }
        case "AWS::IAM::InstanceProfile":
            profile = {"role": properties["Roles"][0], "path": properties.get("Path", "/")}
            world.setdefault("instance_profiles", {})[physical_id] = profile
        case "AWS::IAM::Policy" | "AWS::IAM::RolePolicy":
            for role in properties.get("Roles") or [properties["RoleName"]]:
                roles[role].setdefault("inline", {})[properties["PolicyName"]] = properties["PolicyDocument"]
        case "AWS::IAM::ManagedPolicy":
            name = physical_id.split("/")[-1]
            world.setdefault("policies", {})[name] = properties["PolicyDocument"]
            for role in properties.get("Roles", []):
                roles[role]["policies"].append(name)


class Proposed(Evaluated):
    """The stack as the change set would leave it, as far as CloudFormation can tell beforehand."""

    def __init__(self, before, parameters, is_nested=False):
        super().__init__(before.stack, before.stack.new or before.stack.old, parameters, before.exports)
        self.before, self.is_nested, self.changes = before, is_nested, {}

    def reference(self, logical, attribute):
        change = self.change(logical)
        entity = f"{logical}.{attribute}" if attribute else logical
        if change.get("Action") == "Add" or change.get("Replacement") == "True":
            return f"<new {entity}>"
        moves_with_any_update = attribute == "LatestVersionNumber" or self.kind(logical) == NESTED
        if change.get("Replacement") == "Conditional" or (change and moves_with_any_update):
            return f"<maybe {entity}>"
        return self.before.reference(logical, attribute)

    def imported(self, export):
        """A nested set resolves no import."""
        return f"<maybe {export}>" if self.is_nested else self.exports[export]

    def change(self, logical):
        """The resource's `ResourceChange`, which is empty if it stays as it is."""
        if logical not in self.changes:
            self.changes[logical] = self.compare(logical)
        return self.changes[logical]

    def compare(self, logical):
        old, new = self.before.resources().get(logical), self.resources().get(logical)
        change = {"LogicalResourceId": logical, "ResourceType": (new or old)["Type"]}
        if new:
            change["AfterContext"] = self.context(logical)
        if not old:
            return change | {"Action": "Add"}
        change |= {
            "PhysicalResourceId": self.before.physical_id(logical),
            "BeforeContext": self.before.context(logical),
        }
        if not new:
            is_kept = old.get("DeletionPolicy", "").startswith("Retain")
            return change | {"Action": "Remove", "PolicyAction": "Retain" if is_kept else "Delete"}
        details = list(self.details(logical, old, new))
        if not details:
            return {}
        change |= {"Action": "Modify", "Details": details}
        forces = {(detail["Target"]["RequiresRecreation"], detail["Evaluation"]) for detail in details}
        if ("Always", "Static") in forces:
            policy = new.get("UpdateReplacePolicy", "Delete")
            return change | {"Replacement": "True", "PolicyAction": f"ReplaceAnd{policy}"}
        return change | {"Replacement": "False" if all(need == "Never" for need, _ in forces) else "Conditional"}

    def details(self, logical, old, new):
        was, will_be = self.before.properties(logical), self.properties(logical)
        for name in was | will_be:
            if was.get(name) == will_be.get(name):
                continue
            pending = dict(PENDING.findall(json.dumps(will_be.get(name), default=str)))
            is_edited = old.get("Properties", {}).get(name) != new.get("Properties", {}).get(name)
            source = "DirectModification" if is_edited else "ResourceReference" if pending else "ParameterReference"
            yield {
                "Evaluation": "Dynamic" if pending.keys() == {"maybe"} else "Static",
                "ChangeSource": source,
                "CausingEntity": None if is_edited else pending.get("new") or pending.get("maybe"),
                "Target": {
                    "Attribute": "Properties",
                    "Name": name,
                    "RequiresRecreation": recreation(new["Type"], name),
                },
            }
        for attribute in POLICY_ATTRIBUTES:
            if old.get(attribute) != new.get(attribute):
                target = {"Attribute": attribute, "RequiresRecreation": "Never"}
                yield {"Evaluation": "Static", "ChangeSource": "DirectModification", "Target": target}
        # A nested stack is in every change set, since its template may have changed under the same URL.
        if new["Type"] == NESTED:
            target = {"Attribute": "Properties", "RequiresRecreation": "Never"}
            yield {"Evaluation": "Dynamic", "ChangeSource": "Automatic", "Target": target}

    def add_to(self, world):
        for logical, child in self.stack.nested.items():
            if logical in self.resources() and self.stack.has_nested_sets:
                parameters = self.properties(logical).get("Parameters", {})
                Proposed(self.before.child(logical), parameters, is_nested=True).add_to(world)
                self.change(logical)["ChangeSetId"] = change_set_arn(child)
        changes = [self.change(logical) for logical in sorted(self.before.resources() | self.resources())]
        change_set = {
            "template": self.text,
            "parameters": self.listed_parameters(),
            "changes": [change for change in changes if change],
        }
        world["stacks"][self.stack.name]["change_sets"] = {NAME: change_set | self.stack.change_set}
