"""ministack, with the tests in the part of CloudTrail, and with what Terraform and an audit need of it.

Like AWS, ministack refuses `aws.*` sources from PutEvents, and it emits no "API Call via CloudTrail" events of its own.
"""

import json
from functools import partial

from ministack import app
from ministack.services import autoscaling, eks, eventbridge, iam

serve = app.app
answer_eks = eks._handle_request_sync
describe_groups = autoscaling._ACTION_MAP["DescribeAutoScalingGroups"]
# The parts of each answer to Terraform, by the id that a call keeps when it is tried again.
answers = {}


async def serve_terraforms_calls_once(scope, receive, send):
    """On a busy machine the AWS provider loses some answers and calls again. A second `Create…` would be refused."""
    headers = dict(scope.get("headers", []))
    call = headers.get(b"amz-sdk-invocation-id")
    if not call or b"Terraform" not in headers.get(b"user-agent", b""):
        return await serve(scope, receive, send)
    if call not in answers:
        parts = []

        async def keep(part):
            parts.append(part)

        await serve(scope, receive, keep)
        answers[call] = parts
    else:
        while (await receive()).get("more_body"):
            pass
    for part in answers[call]:
        await send(part)


def answer_eks_with_no_fargate_profiles(method, path, *request):
    """ministack has no route for them."""
    if method == "GET" and path.endswith("/fargate-profiles"):
        return eks._json_resp(200, {"fargateProfileNames": []})
    return answer_eks(method, path, *request)


def describe_groups_without_blanks(request):
    """AWS leaves the element out for a group that has a launch template."""
    status, headers, body = describe_groups(request)
    return status, headers, body.replace(b"<LaunchConfigurationName></LaunchConfigurationName>", b"")


def add_policies_for_pulling_images():
    document = json.dumps({"Statement": [{"Effect": "Allow", "Action": "ecr:*", "Resource": "*"}]})
    for name in ("AmazonEC2ContainerRegistryReadOnly", "AmazonEC2ContainerRegistryPowerUser"):
        record = iam._make_aws_managed_record(name, document)
        iam._aws_managed_policies[record["Arn"]] = record


add_policies_for_pulling_images()
eventbridge._put_events = partial(eventbridge._put_events, allow_aws_source=True)
eks._handle_request_sync = answer_eks_with_no_fargate_profiles
autoscaling._ACTION_MAP["DescribeAutoScalingGroups"] = describe_groups_without_blanks
app.app = serve_terraforms_calls_once
app.main()
