# Access entries for people's roles, and the policy that makes some of them administrators.
variable "people" {
  type    = set(string)
  default = ["ana", "bo"]
}
variable "administrators" {
  type    = set(string)
  default = ["ana"]
}
variable "namespaces" {
  type    = set(string)
  default = null
}

resource "aws_eks_access_entry" "person" {
  for_each      = var.people
  cluster_name  = module.eks.name
  principal_arn = "arn:aws:iam::123456789012:role/${each.key}"
}

resource "aws_eks_access_policy_association" "administrator" {
  for_each      = var.administrators
  cluster_name  = module.eks.name
  principal_arn = aws_eks_access_entry.person[each.key].principal_arn
  policy_arn    = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"

  access_scope {
    type       = var.namespaces == null ? "cluster" : "namespace"
    namespaces = var.namespaces
  }
}
