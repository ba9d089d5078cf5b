# An account that is applied and then changed in many ways at once. Each scenario has a role of its own.
#
# A scenario is made of the blocks that bear its name, alone or before `__`.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "changed" {
  type    = bool
  default = false
}

# For the changes that are only planned.
variable "changed_again" {
  type    = bool
  default = false
}

locals {
  trust = { for service in ["ec2", "lambda"] : service => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "${service}.amazonaws.com" } }]
  }) }
  all_but_pulling = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy"]
  pulling         = "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly"
  node_policies   = concat([for name in local.all_but_pulling : "arn:aws:iam::aws:policy/${name}"], [local.pulling])
  cluster         = aws_eks_cluster.prod.name
}

module "prod__role" {
  source   = "../modules/role"
  name     = "cluster-role"
  trusts   = "eks"
  policies = ["AmazonEKSClusterPolicy"]
}

resource "aws_eks_cluster" "prod" {
  name     = "prod"
  role_arn = module.prod__role.arn

  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

resource "aws_eks_cluster" "straight_to_api" {
  name     = "legacy"
  role_arn = module.prod__role.arn

  access_config {
    authentication_mode = var.changed_again ? "API" : "CONFIG_MAP"
  }

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}
