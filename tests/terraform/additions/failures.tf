# What AWS would refuse partway through the apply.

resource "aws_eks_access_entry" "entry_exists" {
  cluster_name  = "prod"
  principal_arn = "arn:aws:iam::123456789012:role/${var.faulty ? "workers" : "spare"}"
  type          = "EC2_LINUX"
}

module "entry_twice__role" {
  source      = "../modules/role"
  name_prefix = "entry-twice-"
}

resource "aws_eks_access_entry" "entry_twice" {
  count         = var.faulty ? 2 : 1
  cluster_name  = "prod"
  principal_arn = module.entry_twice__role.arn
  type          = "EC2_LINUX"
}

# IAM does not tell names apart by case.
resource "aws_iam_role" "name_taken" {
  name               = var.faulty ? "Taken" : "free"
  assume_role_policy = local.trust.ec2
}

resource "aws_iam_instance_profile" "known_arn" {
  name = "known-arn"
  role = var.faulty ? "arn:aws:iam::123456789012:role/node" : "node"
}

resource "aws_iam_role" "unknown_arn" {
  name               = "unknown-arn"
  assume_role_policy = local.trust.ec2
}

resource "aws_iam_instance_profile" "unknown_arn" {
  count = var.faulty ? 1 : 0
  name  = "unknown-arn"
  role  = aws_iam_role.unknown_arn.arn
}
