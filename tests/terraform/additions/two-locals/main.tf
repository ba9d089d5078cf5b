# A plan does not say what a local holds, and either of two roles could be meant.
variable "trusts" {}
variable "chosen" {}
variable "policies" {}

locals {
  role_arn = var.chosen == "ec2" ? aws_iam_role.first.arn : aws_iam_role.second.arn
}

resource "aws_iam_role" "first" {
  name_prefix         = "first-"
  assume_role_policy  = var.trusts.ec2
  managed_policy_arns = var.policies
}

resource "aws_iam_role" "second" {
  name_prefix         = "second-"
  assume_role_policy  = var.trusts.lambda
  managed_policy_arns = var.policies
}

resource "aws_eks_node_group" "this" {
  cluster_name    = "prod"
  node_group_name = "two-locals"
  node_role_arn   = local.role_arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}
