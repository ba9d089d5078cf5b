"""A CDK app with several versions of one stack. `python app.py FOLDER` synthesizes each into a folder of its own.

The stacks name no account or region, so CDK looks nothing up. Telemetry belongs to the `cdk` command, which is not used.
"""

import sys
from pathlib import Path

import aws_cdk as cdk
from aws_cdk import aws_autoscaling as autoscaling
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_eks as eks
from aws_cdk import aws_eks_v2 as eks_v2
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_

NODE_POLICIES = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"]
NODE_ROW = {"username": "system:node:{{EC2PrivateDNSName}}", "groups": ["system:bootstrappers", "system:nodes"]}


def node_role(stack, construct_id, policies=NODE_POLICIES, **more):
    managed = [iam.ManagedPolicy.from_aws_managed_policy_name(name) for name in policies]
    ec2_service = iam.ServicePrincipal("ec2.amazonaws.com")
    return iam.Role(stack, construct_id, assumed_by=ec2_service, managed_policies=managed, **more)


def existing_role(stack, name):
    return iam.Role.from_role_name(stack, name, name, mutable=False)


def with_aws_auth(
    stack,
    group_role="GroupRole",
    group_policies=NODE_POLICIES,
    batch_role="BatchRole",
    maps_batch=True,
    maps_admin=True,
    people=(),
    other_node_roles=(),
    chart=False,
):
    """`aws_eks`, which makes the cluster and aws-auth through custom resources."""
    cluster = eks.Cluster(
        stack,
        "Cluster",
        cluster_name="prod",
        version=eks.KubernetesVersion.V1_33,
        kubectl_layer=lambda_.LayerVersion.from_layer_version_arn(
            stack, "Kubectl", "arn:aws:lambda:us-east-1:123456789012:layer:kubectl:1"
        ),
        default_capacity=0,
        masters_role=existing_role(stack, "admin") if maps_admin else None,
    )
    cluster.add_nodegroup_capacity("General", node_role=node_role(stack, group_role, group_policies))
    if batch_role:
        batch = autoscaling.AutoScalingGroup(
            stack,
            "Batch",
            vpc=cluster.vpc,
            instance_type=ec2.InstanceType("m5.large"),
            machine_image=eks.EksOptimizedImage(kubernetes_version="1.32"),
            role=node_role(stack, batch_role, policies=[]),
        )
        cluster.connect_auto_scaling_group_capacity(batch, map_role=maps_batch)
    for name in people:
        role = iam.Role(stack, name, assumed_by=iam.AccountRootPrincipal())
        cluster.aws_auth.add_role_mapping(role, groups=["viewers"])
    for name in other_node_roles:
        cluster.aws_auth.add_role_mapping(existing_role(stack, name), **NODE_ROW)
    if chart:
        cluster.add_helm_chart("Metrics", chart="metrics-server", repository="https://charts.example")


def with_access_entries(stack, group_role="GroupRole", group_policies=NODE_POLICIES, auto_mode=False):
    """`aws_eks_v2`, which uses CloudFormation's own resources."""
    capacity = {"default_capacity_type": eks_v2.DefaultCapacityType.NODEGROUP, "default_capacity": 0}
    cluster = eks_v2.Cluster(
        stack,
        "Cluster",
        cluster_name="prod",
        version=eks_v2.KubernetesVersion.V1_33,
        masters_role=existing_role(stack, "admin"),
        **({} if auto_mode else capacity),
    )
    if not auto_mode:
        cluster.add_nodegroup_capacity("General", node_role=node_role(stack, group_role, group_policies))


VERSIONS = {
    "first": (with_aws_auth, {}),
    "viewer-added": (with_aws_auth, {"people": ["Viewer"]}),
    "viewer-and-karpenter-added": (with_aws_auth, {"people": ["Viewer"], "other_node_roles": ["karpenter"]}),
    "group-role-renamed": (with_aws_auth, {"group_role": "WorkerRole"}),
    "batch-role-renamed": (with_aws_auth, {"batch_role": "JobsRole"}),
    "batch-removed": (with_aws_auth, {"batch_role": None}),
    "batch-unmapped": (with_aws_auth, {"maps_batch": False}),
    "admin-unmapped": (with_aws_auth, {"maps_admin": False}),
    "no-image-pulls": (with_aws_auth, {"group_policies": NODE_POLICIES[:2]}),
    "chart-added": (with_aws_auth, {"chart": True}),
    "v2-first": (with_access_entries, {}),
    "v2-group-role-renamed": (with_access_entries, {"group_role": "WorkerRole"}),
    "v2-no-image-pulls": (with_access_entries, {"group_policies": NODE_POLICIES[:2]}),
    "v2-auto-mode": (with_access_entries, {"auto_mode": True}),
}

if __name__ == "__main__":
    for version, (build, settings) in VERSIONS.items():
        # `cdk init` turns this flag on. Without it an Auto Scaling group gets a launch configuration.
        context = {"@aws-cdk/aws-autoscaling:generateLaunchTemplateInsteadOfLaunchConfig": True}
        # Only the templates are wanted, and not a copy of the handlers' code beside each.
        context["aws:cdk:disable-asset-staging"] = True
        app = cdk.App(outdir=str(Path(sys.argv[1], version)), analytics_reporting=False, context=context)
        build(cdk.Stack(app, "Platform"), **settings)
        app.synth()
