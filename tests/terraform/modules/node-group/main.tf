# A managed group that makes its own role or takes one, chosen in the two ways that terraform-aws-eks has.
variable "name" {}
variable "cluster" { default = "prod" }
variable "trusts" { default = "ec2" }
variable "create_role" { default = true }
variable "role_arn" { default = null }

resource "aws_iam_role" "this" {
  count       = var.create_role ? 1 : 0
  name_prefix = "${var.name}-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "${var.trusts}.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = toset(var.create_role ? ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"] : [])
  role       = aws_iam_role.this[0].name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

resource "aws_eks_node_group" "this" {
  cluster_name           = var.cluster
  node_group_name_prefix = "${var.name}-"
  node_role_arn          = var.create_role ? aws_iam_role.this[0].arn : var.role_arn
  subnet_ids             = ["subnet-1"]

  scaling_config {
    desired_size = 2
    max_size     = 2
    min_size     = 1
  }

  lifecycle {
    create_before_destroy = true
  }
}

output "role_arn" {
  value = try(aws_iam_role.this[0].arn, var.role_arn)
}
