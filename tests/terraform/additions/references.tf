# The ways in which a new role's ARN, which is unknown until apply, reaches a group.

resource "aws_iam_role" "named" {
  name               = "named"
  path               = "/nodes/"
  assume_role_policy = local.node_trust
}

resource "aws_iam_role_policy_attachment" "named" {
  for_each   = toset(local.node_policies)
  role       = aws_iam_role.named.name
  policy_arn = each.key
}

resource "aws_eks_node_group" "named" {
  cluster_name    = "prod"
  node_group_name = "named"
  node_role_arn   = aws_iam_role.named.arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

resource "aws_iam_role" "prefixed" {
  name_prefix        = "prefixed-"
  assume_role_policy = local.node_trust
}

resource "aws_iam_role_policy_attachment" "prefixed" {
  count      = length(local.node_policies)
  role       = aws_iam_role.prefixed.id
  policy_arn = local.node_policies[count.index]
}

resource "aws_eks_node_group" "prefixed" {
  cluster_name    = "prod"
  node_group_name = "prefixed"
  node_role_arn   = aws_iam_role.prefixed.arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

# In these four, only the second role can be faulty.
resource "aws_iam_role" "counted" {
  count              = 2
  assume_role_policy = count.index == 0 ? local.trust.ec2 : local.node_trust
}

resource "aws_iam_role_policy_attachments_exclusive" "counted" {
  count       = 2
  role_name   = aws_iam_role.counted[count.index].name
  policy_arns = local.node_policies
}

resource "aws_eks_node_group" "counted" {
  count           = 2
  cluster_name    = "prod"
  node_group_name = "counted-${count.index}"
  node_role_arn   = aws_iam_role.counted[count.index].arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

resource "aws_iam_role" "by_key" {
  for_each            = { blue = local.trust.ec2, "green.v2" = local.node_trust }
  name_prefix         = "by-key-"
  assume_role_policy  = each.value
  managed_policy_arns = local.node_policies
}

resource "aws_eks_node_group" "by_key" {
  for_each        = { blue = "blue", "green.v2" = "green" }
  cluster_name    = "prod"
  node_group_name = "by-key-${each.value}"
  node_role_arn   = aws_iam_role.by_key[each.key].arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

resource "aws_iam_role" "by_value" {
  for_each            = { blue = local.trust.ec2, green = local.node_trust }
  name_prefix         = "by-value-"
  assume_role_policy  = each.value
  managed_policy_arns = local.node_policies
}

resource "aws_eks_node_group" "by_value" {
  for_each        = aws_iam_role.by_value
  cluster_name    = "prod"
  node_group_name = "by-value-${each.key}"
  node_role_arn   = each.value.arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

module "module_instances" {
  source   = "../modules/node-group"
  for_each = { blue = "ec2", green = local.trusted.ec2 }
  name     = each.key
  trusts   = each.value
}

# Out of one module and into another, whose conditional has no role of its own to choose.
module "given__role" {
  source      = "../modules/role"
  name_prefix = "given-"
  trusts      = local.trusted.ec2
}

module "given" {
  source      = "../modules/node-group"
  name        = "given"
  create_role = false
  role_arn    = module.given__role.arn
}

# The conditional passes over a role that is given. That one would fail.
module "overruled__role" {
  source      = "../modules/role"
  name_prefix = "overruled-"
  trusts      = "lambda"
}

module "overruled" {
  source   = "../modules/node-group"
  name     = "overruled"
  trusts   = local.trusted.ec2
  role_arn = module.overruled__role.arn
}

# A role is handed on through two outputs with `try`: the first takes its first choice, and the second its last.
module "tried__first" {
  source = "../modules/node-group"
  count  = 1
  name   = "tried-first"
  trusts = local.trusted.ec2
}

module "tried__second" {
  source      = "../modules/node-group"
  name        = "tried-second"
  create_role = false
  role_arn    = module.tried__first[0].role_arn
}

resource "aws_eks_node_group" "tried" {
  cluster_name    = "prod"
  node_group_name = "tried"
  node_role_arn   = module.tried__second.role_arn
  subnet_ids      = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }
}

module "one_local" {
  source   = "./one-local"
  trust    = local.node_trust
  policies = local.node_policies
}

module "two_locals" {
  source   = "./two-locals"
  trusts   = local.trust
  chosen   = local.trusted.ec2
  policies = local.node_policies
}
