# Each kind of node source, with a new role.

module "fargate__role" {
  source      = "../modules/role"
  name_prefix = "fargate-"
  trusts      = local.trusted.eks-fargate-pods
  policies    = ["AmazonEKSFargatePodExecutionRolePolicy"]
}

resource "aws_eks_fargate_profile" "fargate" {
  cluster_name           = "prod"
  fargate_profile_name   = "jobs"
  pod_execution_role_arn = module.fargate__role.arn

  selector {
    namespace = "jobs"
  }
}

# Here EKS maps the role with a row, not with an entry.
module "config_map_mode" {
  source  = "../modules/node-group"
  name    = "config-map-mode"
  cluster = "legacy"
  trusts  = local.trusted.ec2
}

module "own_policy__role" {
  source   = "../modules/role"
  name     = "own-policy"
  policies = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy"]
}

resource "aws_iam_policy" "own_policy" {
  name_prefix = "pull-"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = var.faulty ? "s3:GetObject" : "ecr:*", Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "own_policy" {
  role       = module.own_policy__role.name
  policy_arn = aws_iam_policy.own_policy.arn
}

module "own_policy" {
  source      = "../modules/node-group"
  name        = "own-policy"
  create_role = false
  role_arn    = module.own_policy__role.arn
}

module "own_group__role" {
  source      = "../modules/role"
  name_prefix = "own-group-"
  trusts      = local.trusted.ec2
}

module "own_group" {
  source   = "../modules/own-group"
  name     = "own-group"
  role     = module.own_group__role.name
  role_arn = module.own_group__role.arn
}

module "no_entry__role" {
  source      = "../modules/role"
  name_prefix = "no-entry-"
}

module "no_entry" {
  source    = "../modules/own-group"
  name      = "no-entry"
  role      = module.no_entry__role.name
  role_arn  = module.no_entry__role.arn
  has_entry = !var.faulty
}

# The account has both profiles, and maps only the role of `workers`.
resource "aws_launch_template" "mixed" {
  name = "mixed"

  iam_instance_profile {
    name = var.faulty ? "spare" : "workers"
  }
}

resource "aws_autoscaling_group" "mixed" {
  name_prefix        = "mixed-"
  availability_zones = ["us-east-1a"]
  max_size           = 2
  min_size           = 1

  mixed_instances_policy {
    launch_template {
      launch_template_specification {
        launch_template_id = aws_launch_template.mixed.id
      }
    }
  }

  tag {
    key                 = "kubernetes.io/cluster/prod"
    value               = "owned"
    propagate_at_launch = true
  }
}

module "configured__role" {
  source = "../modules/role"
  name   = "configured"
}

resource "aws_iam_instance_profile" "configured" {
  name_prefix = "configured-"
  role        = module.configured__role.name
}

resource "aws_launch_configuration" "configured" {
  name_prefix          = "configured-"
  image_id             = "ami-12345678"
  instance_type        = "m5.large"
  iam_instance_profile = aws_iam_instance_profile.configured.id
}

resource "aws_autoscaling_group" "configured" {
  name                 = "configured"
  availability_zones   = ["us-east-1a"]
  launch_configuration = aws_launch_configuration.configured.name
  max_size             = 2
  min_size             = 1

  tag {
    key                 = "kubernetes.io/cluster/prod"
    value               = "owned"
    propagate_at_launch = true
  }
}

resource "aws_eks_access_entry" "configured" {
  cluster_name  = "prod"
  principal_arn = module.configured__role.arn
  type          = var.faulty ? "STANDARD" : "EC2_LINUX"
}

# It has no cluster's tag, so its role needs neither a mapping nor a node's policies.
module "no_nodes__role" {
  source      = "../modules/role"
  name_prefix = "web-"
  policies    = []
}

resource "aws_iam_instance_profile" "no_nodes" {
  role = module.no_nodes__role.name
}

resource "aws_launch_template" "no_nodes" {
  iam_instance_profile {
    name = aws_iam_instance_profile.no_nodes.name
  }
}

resource "aws_autoscaling_group" "no_nodes" {
  availability_zones = ["us-east-1a"]
  max_size           = 2
  min_size           = 1

  launch_template {
    id = aws_launch_template.no_nodes.id
  }
}

resource "aws_launch_template" "profile_typo" {
  iam_instance_profile {
    name = var.faulty ? "wokrers" : "workers"
  }
}

resource "aws_autoscaling_group" "profile_typo" {
  availability_zones = ["us-east-1a"]
  max_size           = 2
  min_size           = 1

  launch_template {
    id = aws_launch_template.profile_typo.id
  }

  tag {
    key                 = "kubernetes.io/cluster/prod"
    value               = "owned"
    propagate_at_launch = true
  }
}

module "listed__role" {
  source      = "../modules/role"
  name_prefix = "listed-"
  policies    = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy"]
}

resource "aws_iam_policy_attachment" "listed" {
  name       = "listed"
  roles      = [module.listed__role.name]
  policy_arn = "arn:aws:iam::aws:policy/${var.faulty ? "AmazonSSMManagedInstanceCore" : "AmazonEC2ContainerRegistryPowerUser"}"
}

module "listed" {
  source      = "../modules/node-group"
  name        = "listed"
  create_role = false
  role_arn    = module.listed__role.arn
}

# The queue's ARN is unknown, so Terraform reads the document only at apply.
resource "aws_sqs_queue" "deferred" {}

data "aws_iam_policy_document" "deferred" {
  statement {
    actions   = ["sqs:*"]
    resources = [aws_sqs_queue.deferred.arn]
  }

  statement {
    effect    = "Deny"
    actions   = [var.faulty ? "ecr:*" : "s3:*"]
    resources = ["*"]
  }
}

resource "aws_iam_role_policy" "deferred" {
  name   = "queue"
  role   = "workers"
  policy = data.aws_iam_policy_document.deferred.json
}

module "late_tag" {
  source    = "../modules/own-group"
  name      = "late-tag"
  cluster   = aws_eks_cluster.new_cluster.id
  role      = "spare"
  role_arn  = null
  has_entry = false
}
