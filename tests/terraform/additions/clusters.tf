# Whole clusters with their roles, and a new role for a CNI.

module "new_cluster__role" {
  source      = "../modules/role"
  name_prefix = "new-cluster-"
  trusts      = local.trusted.eks
  policies    = ["AmazonEKSClusterPolicy"]
}

resource "aws_eks_cluster" "new_cluster" {
  name     = "new"
  role_arn = module.new_cluster__role.arn

  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

module "new_cluster" {
  source = "../modules/node-group"
  name   = "new-cluster"
  # Unlike its name, the cluster's id is unknown until apply.
  cluster = aws_eks_cluster.new_cluster.id
}

module "auto_mode__cluster_role" {
  source      = "../modules/role"
  name_prefix = "auto-cluster-"
  trusts      = "eks"
  policies    = [for part in ["Cluster", "Compute", "BlockStorage", "LoadBalancing", "Networking"] : "AmazonEKS${part}Policy"]
}

module "auto_mode__node_role" {
  source      = "../modules/role"
  name_prefix = "auto-node-"
  trusts      = local.trusted.ec2
  policies    = ["AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly"]
}

resource "aws_eks_cluster" "auto_mode" {
  name                          = "auto"
  role_arn                      = module.auto_mode__cluster_role.arn
  bootstrap_self_managed_addons = false

  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }

  compute_config {
    enabled       = true
    node_pools    = ["general-purpose"]
    node_role_arn = module.auto_mode__node_role.arn
  }

  kubernetes_network_config {
    elastic_load_balancing {
      enabled = true
    }
  }

  storage_config {
    block_storage {
      enabled = true
    }
  }

  vpc_config {
    subnet_ids = ["subnet-1", "subnet-2"]
  }
}

module "pod_identity__role" {
  source      = "../modules/role"
  name_prefix = "cni-"
  trusts      = local.trusted["pods.eks"]
  policies    = ["AmazonEKS_CNI_Policy"]
}

resource "aws_eks_pod_identity_association" "pod_identity" {
  cluster_name    = "with-cni"
  namespace       = "kube-system"
  service_account = "aws-node"
  role_arn        = module.pod_identity__role.arn
}

resource "aws_iam_role" "irsa" {
  name_prefix         = "irsa-"
  managed_policy_arns = ["arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy"]
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/NO-PROVIDER" }
    }]
  })
}

resource "aws_iam_openid_connect_provider" "irsa" {
  count          = var.faulty ? 0 : 1
  url            = "https://oidc.eks.us-east-1.amazonaws.com/id/NO-PROVIDER"
  client_id_list = ["sts.amazonaws.com"]
}

resource "aws_eks_addon" "irsa" {
  cluster_name             = "no-provider"
  addon_name               = "vpc-cni"
  service_account_role_arn = aws_iam_role.irsa.arn
}
