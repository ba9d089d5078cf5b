# Changes to what a role may do.

module "detached__role" {
  source   = "../modules/role"
  name     = "detached"
  policies = local.all_but_pulling
}

resource "aws_iam_role_policy_attachment" "detached" {
  count      = var.changed ? 0 : 1
  role       = module.detached__role.name
  policy_arn = local.pulling
}

module "detached" {
  source   = "../modules/own-group"
  name     = "detached"
  cluster  = local.cluster
  role     = module.detached__role.name
  role_arn = module.detached__role.arn
}

module "reattached__role" {
  source   = "../modules/role"
  name     = "reattached"
  policies = local.all_but_pulling
}

# The test replaces this attachment, and the next.
resource "aws_iam_role_policy_attachment" "reattached" {
  role       = module.reattached__role.name
  policy_arn = local.pulling
}

module "reattached" {
  source   = "../modules/own-group"
  name     = "reattached"
  cluster  = local.cluster
  role     = module.reattached__role.name
  role_arn = module.reattached__role.arn
}

module "attached_first__role" {
  source   = "../modules/role"
  name     = "attached-first"
  policies = local.all_but_pulling
}

resource "aws_iam_role_policy_attachment" "attached_first" {
  role       = module.attached_first__role.name
  policy_arn = local.pulling

  lifecycle {
    create_before_destroy = true
  }
}

module "attached_first" {
  source   = "../modules/own-group"
  name     = "attached-first"
  cluster  = local.cluster
  role     = module.attached_first__role.name
  role_arn = module.attached_first__role.arn
}

module "swapped__role" {
  source   = "../modules/role"
  name     = "swapped"
  policies = local.all_but_pulling
}

resource "aws_iam_role_policy_attachment" "swapped" {
  role       = module.swapped__role.name
  policy_arn = var.changed ? local.pulling : "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryPowerUser"

  lifecycle {
    create_before_destroy = true
  }
}

module "swapped" {
  source   = "../modules/own-group"
  name     = "swapped"
  cluster  = local.cluster
  role     = module.swapped__role.name
  role_arn = module.swapped__role.arn
}

module "moved__role" {
  source   = "../modules/role"
  name     = "moved"
  policies = local.all_but_pulling
}

resource "aws_iam_role_policy_attachment" "moved" {
  for_each   = toset([var.changed_again ? "new" : "old"])
  role       = module.moved__role.name
  policy_arn = local.pulling
}

module "moved" {
  source   = "../modules/own-group"
  name     = "moved"
  cluster  = local.cluster
  role     = module.moved__role.name
  role_arn = module.moved__role.arn
}

module "narrowed__role" {
  source   = "../modules/role"
  name     = "narrowed"
  policies = local.all_but_pulling
}

resource "aws_iam_policy" "narrowed" {
  name_prefix = "pull-"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = var.changed ? "ecr:GetAuthorizationToken" : "ecr:*", Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "narrowed" {
  role       = module.narrowed__role.name
  policy_arn = aws_iam_policy.narrowed.arn
}

module "narrowed" {
  source   = "../modules/own-group"
  name     = "narrowed"
  cluster  = local.cluster
  role     = module.narrowed__role.name
  role_arn = module.narrowed__role.arn
}

module "policy_renamed__role" {
  source   = "../modules/role"
  name     = "policy-renamed"
  policies = local.all_but_pulling
}

resource "aws_iam_policy" "policy_renamed" {
  name_prefix = var.changed ? "new-" : "old-"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ecr:*", Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "policy_renamed" {
  role       = module.policy_renamed__role.name
  policy_arn = aws_iam_policy.policy_renamed.arn
}

module "policy_renamed" {
  source   = "../modules/own-group"
  name     = "policy-renamed"
  cluster  = local.cluster
  role     = module.policy_renamed__role.name
  role_arn = module.policy_renamed__role.arn
}
