# Groups that come, go, or move to another role.

module "entry_dropped__role" {
  source = "../modules/role"
  name   = "entry-dropped"
}

module "entry_dropped" {
  source    = "../modules/own-group"
  name      = "entry-dropped"
  cluster   = local.cluster
  role      = module.entry_dropped__role.name
  role_arn  = module.entry_dropped__role.arn
  has_entry = !var.changed
}

module "retired__role" {
  source = "../modules/role"
  count  = var.changed ? 0 : 1
  name   = "retired"
}

module "retired" {
  source   = "../modules/own-group"
  count    = var.changed ? 0 : 1
  name     = "retired"
  cluster  = local.cluster
  role     = module.retired__role[0].name
  role_arn = module.retired__role[0].arn
}

module "added__role" {
  source      = "../modules/role"
  count       = var.changed ? 1 : 0
  name_prefix = "added-"
}

module "added" {
  source   = "../modules/own-group"
  count    = var.changed ? 1 : 0
  name     = "added"
  cluster  = local.cluster
  role     = module.added__role[0].name
  role_arn = module.added__role[0].arn
}

module "added_managed" {
  source  = "../modules/node-group"
  count   = var.changed ? 1 : 0
  name    = "added-managed"
  cluster = local.cluster
  trusts  = "lambda"
}

module "managed" {
  source  = "../modules/node-group"
  name    = var.changed ? "green" : "blue"
  cluster = local.cluster
}

# The launch template gets a version with another profile, whose role nothing maps. The plan leaves the group alone.
module "relaunched__role" {
  source   = "../modules/role"
  for_each = toset(["old", "new"])
  name     = "relaunched-${each.key}"
}

resource "aws_iam_instance_profile" "relaunched" {
  for_each = module.relaunched__role
  name     = each.value.name
  role     = each.value.name
}

resource "aws_launch_template" "relaunched" {
  name          = "relaunched"
  image_id      = "ami-12345678"
  instance_type = "m5.large"

  iam_instance_profile {
    name = aws_iam_instance_profile.relaunched[var.changed ? "new" : "old"].name
  }
}

resource "aws_autoscaling_group" "relaunched" {
  name                      = "relaunched"
  availability_zones        = ["us-east-1a"]
  max_size                  = 2
  min_size                  = 1
  force_delete              = true
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.relaunched.id
    version = "$Latest"
  }

  tag {
    key                 = "kubernetes.io/cluster/${local.cluster}"
    value               = "owned"
    propagate_at_launch = true
  }
}

resource "aws_eks_access_entry" "relaunched" {
  cluster_name  = local.cluster
  principal_arn = module.relaunched__role["old"].arn
  type          = "EC2_LINUX"
}
