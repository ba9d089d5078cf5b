# A plan does not say what a local holds, but only one role could be meant.
variable "trust" {}
variable "policies" {}

locals {
  role_arn = aws_iam_role.this.arn
}

resource "aws_iam_role" "this" {
  name_prefix         = "one-local-"
  assume_role_policy  = var.trust
  managed_policy_arns = var.policies
}

resource "aws_eks_node_group" "this" {
  cluster_name    = "prod"
  node_group_name = "one-local"
  node_role_arn   = local.role_arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}
