# What the auditor does not model, and what it must not repeat.

resource "aws_cloudformation_stack" "not_modelled" {
  name          = "nodes"
  template_body = jsonencode({ Resources = { Role = { Type = "AWS::IAM::Role" } } })
  parameters    = { Token = var.secret }
}

resource "aws_sqs_queue" "not_modelled" {
  name = "jobs"
}

resource "terraform_data" "script" {
  input = var.faulty ? "kubectl --token ${var.secret} patch configmap aws-auth" : "echo ${var.secret}"

  provisioner "local-exec" {
    command = self.input
  }
}

resource "aws_iam_role" "secrets" {
  name        = "secrets"
  description = var.secret
  tags        = { token = var.secret }
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "${local.trusted.ec2}.amazonaws.com" } },
      {
        Effect    = "Allow"
        Action    = "sts:AssumeRole"
        Principal = { AWS = "444455556666" }
        Condition = { StringEquals = { "sts:ExternalId" = var.secret } }
      },
    ]
  })
}

resource "aws_iam_role_policy" "secrets" {
  role = aws_iam_role.secrets.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = ["ec2:*", "ecr:*"], Resource = "*" },
      { Sid = var.secret, Effect = "Deny", Action = var.faulty ? "ecr:*" : "s3:*", Resource = "*" },
    ]
  })
}

module "secrets" {
  source    = "../modules/own-group"
  name      = "secrets"
  role      = aws_iam_role.secrets.name
  role_arn  = aws_iam_role.secrets.arn
  user_data = var.secret
}
