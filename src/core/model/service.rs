//! The AWS services that assume node roles.

/// A service that assumes a node role on behalf of one kind of node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Ec2,
    Fargate,
    /// Systems Manager or IAM Roles Anywhere, which give credentials to nodes outside AWS.
    Hybrid,
}

impl Service {
    /// What to write for it in a trust policy.
    pub fn principal(self, partition: &str) -> &'static str {
        match (self, partition) {
            (Self::Ec2, "aws-cn") => "ec2.amazonaws.com.cn",
            (Self::Ec2, "aws-iso") => "ec2.c2s.ic.gov",
            (Self::Ec2, "aws-iso-b") => "ec2.sc2s.sgov.gov",
            (Self::Ec2, _) => "ec2.amazonaws.com",
            (Self::Fargate, _) => "eks-fargate-pods.amazonaws.com",
            (Self::Hybrid, _) => "ssm.amazonaws.com",
        }
    }

    /// Whether a principal in a trust policy is this service.
    ///
    /// Any partition's domain will do, since IAM refuses to store a principal that it does not
    /// know.
    pub fn is_named_by(self, principal: &str) -> bool {
        let principal = principal.to_ascii_lowercase();
        let Some((service, domain)) = principal.split_once('.') else {
            return false;
        };
        if !domain.starts_with("amazonaws.") && !domain.ends_with(".gov") {
            return false;
        }
        match self {
            Self::Ec2 => service == "ec2",
            Self::Fargate => service == "eks-fargate-pods",
            Self::Hybrid => service == "ssm" || service == "rolesanywhere",
        }
    }
}
