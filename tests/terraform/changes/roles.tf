# Roles that are updated or replaced.

module "distrusted__role" {
  source = "../modules/role"
  name   = "distrusted"
  trusts = var.changed ? "lambda" : "ec2"
}

module "distrusted" {
  source   = "../modules/own-group"
  name     = "distrusted"
  cluster  = local.cluster
  role     = module.distrusted__role.name
  role_arn = module.distrusted__role.arn
}

# Its name is unknown until apply, so all that refers to it follows.
module "regenerated__role" {
  source      = "../modules/role"
  name_prefix = var.changed ? "regenerated-" : "generated-"
}

module "regenerated" {
  source   = "../modules/own-group"
  name     = "regenerated"
  cluster  = local.cluster
  role     = module.regenerated__role.name
  role_arn = module.regenerated__role.arn
}

# The test replaces it. Its name stays, so Terraform sees no reason to touch the profile.
resource "aws_iam_role" "emptied" {
  name                = "emptied"
  assume_role_policy  = local.trust.ec2
  managed_policy_arns = local.node_policies
}

module "emptied" {
  source   = "../modules/own-group"
  name     = "emptied"
  cluster  = local.cluster
  role     = aws_iam_role.emptied.name
  role_arn = aws_iam_role.emptied.arn
}

# The test replaces it too.
resource "aws_iam_role" "created_first" {
  name                = "created-first"
  assume_role_policy  = local.trust.ec2
  managed_policy_arns = local.node_policies

  lifecycle {
    create_before_destroy = true
  }
}

# The test makes this entry before Terraform does.
module "entry_exists__role" {
  source = "../modules/role"
  name   = "entry-exists"
}

resource "aws_eks_access_entry" "entry_exists" {
  count         = var.changed ? 1 : 0
  cluster_name  = local.cluster
  principal_arn = module.entry_exists__role.arn
  type          = "EC2_LINUX"
}
