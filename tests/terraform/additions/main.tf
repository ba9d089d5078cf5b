# Things that are added to an account, each sound or, with `faulty`, with one fault. Nothing here is applied.
#
# A scenario is made of the blocks that bear its name, alone or before `__`.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "faulty" {
  type    = bool
  default = false
}
variable "secret" {
  default   = "hunter2"
  sensitive = true
}

locals {
  # Whom a role trusts that is meant for this service.
  trusted = { for service in ["ec2", "eks", "eks-fargate-pods", "pods.eks"] : service => var.faulty ? "lambda" : service }
  trust = { for service in ["ec2", "lambda"] : service => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "${service}.amazonaws.com" } }]
  }) }
  node_trust = local.trust[local.trusted.ec2]
  node_policies = [
    "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy",
    "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly",
    "arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy",
  ]
}

output "secret" {
  value     = var.secret
  sensitive = true
}
