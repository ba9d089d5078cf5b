# Self-managed nodes for a role that is made elsewhere: a profile, a launch template, a group and an access entry.
variable "name" {}
variable "cluster" { default = "prod" }
variable "role" {}
variable "role_arn" {}
variable "has_entry" { default = true }
variable "user_data" { default = "" }

resource "aws_iam_instance_profile" "this" {
  name_prefix = "${var.name}-"
  role        = var.role
}

resource "aws_launch_template" "this" {
  name_prefix   = "${var.name}-"
  image_id      = "ami-12345678"
  instance_type = "m5.large"
  user_data     = base64encode(var.user_data)

  iam_instance_profile {
    arn = aws_iam_instance_profile.this.arn
  }
}

resource "aws_autoscaling_group" "this" {
  name                      = var.name
  availability_zones        = ["us-east-1a"]
  desired_capacity          = 2
  max_size                  = 2
  min_size                  = 1
  force_delete              = true
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.this.id
    version = aws_launch_template.this.latest_version
  }

  tag {
    key                 = "kubernetes.io/cluster/${var.cluster}"
    value               = "owned"
    propagate_at_launch = true
  }
}

resource "aws_eks_access_entry" "this" {
  count         = var.has_entry ? 1 : 0
  cluster_name  = var.cluster
  principal_arn = var.role_arn
  type          = "EC2_LINUX"
}
