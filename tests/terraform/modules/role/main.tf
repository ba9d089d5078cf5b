# A role with policies of AWS. By default it suits Linux nodes.
variable "name" { default = null }
variable "name_prefix" { default = null }
variable "trusts" { default = "ec2" }
variable "policies" {
  type    = set(string)
  default = ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"]
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole", "sts:TagSession"]

    principals {
      type        = "Service"
      identifiers = ["${var.trusts}.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "this" {
  name               = var.name
  name_prefix        = var.name_prefix
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = var.policies
  role       = aws_iam_role.this.name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

output "arn" {
  value = aws_iam_role.this.arn
}

output "name" {
  value = aws_iam_role.this.name
}
