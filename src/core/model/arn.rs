//! ARNs, and what differs between partitions.

/// An ARN split into its fields. Nothing is trimmed, because nothing that compares ARNs trims them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.splitn(6, ':');
        fields
            .next()
            .filter(|prefix| prefix.eq_ignore_ascii_case("arn"))?;
        Some(Self {
            partition: fields.next()?,
            service: fields.next()?,
            region: fields.next()?,
            account: fields.next()?,
            resource: fields.next()?,
        })
    }

    /// The ARN, if it is one that an IAM role could have.
    pub fn role(text: &'a str) -> Option<Self> {
        Self::parse(text).filter(|arn| arn.is_iam("role"))
    }

    /// Whether this is a well-formed IAM ARN of the given resource type.
    pub fn is_iam(&self, kind: &str) -> bool {
        self.partition.to_ascii_lowercase().starts_with("aws")
            && self.service.eq_ignore_ascii_case("iam")
            && self.region.is_empty()
            && is_account_id(self.account)
            && self
                .resource
                .split_once('/')
                .is_some_and(|(have, _)| have.eq_ignore_ascii_case(kind))
            && is_iam_name(self.name())
    }

    pub fn name(&self) -> &'a str {
        bare_name(self.resource)
    }

    pub fn has_path(&self) -> bool {
        self.resource.matches('/').count() > 1
    }

    /// The form that aws-auth needs.
    pub fn without_path(&self) -> String {
        role_arn(self.partition, self.account, self.name())
    }
}

pub fn role_arn(partition: &str, account: &str, name: &str) -> String {
    format!("arn:{partition}:iam::{account}:role/{name}")
}

/// The name in an IAM ARN; a bare name is returned as it is.
pub fn bare_name(name_or_arn: &str) -> &str {
    name_or_arn.rsplit('/').next().unwrap_or(name_or_arn)
}

/// The name in a stack id; a bare name is returned as it is.
pub fn stack_name(name_or_id: &str) -> &str {
    Arn::parse(name_or_id)
        .and_then(|arn| arn.resource.split('/').nth(1))
        .unwrap_or(name_or_id)
}

pub fn is_account_id(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_iam_name(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"_+=,.@-".contains(&b))
}

pub fn is_region(text: &str) -> bool {
    text.bytes()
        .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
        && text.matches('-').count() >= 2
        && text
            .rsplit('-')
            .next()
            .is_some_and(|number| number.parse::<u8>().is_ok())
}

/// The only region in which a partition's IAM events appear.
pub fn iam_home_region(partition: &str) -> &'static str {
    match partition {
        "aws-cn" => "cn-north-1",
        "aws-us-gov" => "us-gov-west-1",
        "aws-eusc" => "eusc-de-east-1",
        _ => "us-east-1",
    }
}

pub fn dns_suffix(partition: &str) -> &'static str {
    match partition {
        "aws-cn" => "amazonaws.com.cn",
        "aws-eusc" => "amazonaws.eu",
        "aws-iso" => "c2s.ic.gov",
        "aws-iso-b" => "sc2s.sgov.gov",
        _ => "amazonaws.com",
    }
}

pub fn console_host(partition: &str) -> &'static str {
    match partition {
        "aws-cn" => "console.amazonaws.cn",
        "aws-us-gov" => "console.amazonaws-us-gov.com",
        "aws-eusc" => "console.amazonaws-eusc.eu",
        _ => "console.aws.amazon.com",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_arn_loses_its_path_in_every_partition() {
        for partition in ["aws", "aws-cn", "aws-us-gov", "aws-eusc"] {
            let text = format!("arn:{partition}:iam::111122223333:role/a:b/c/node");
            let arn = Arn::role(&text).unwrap();
            assert!(arn.has_path());
            assert_eq!(
                arn.without_path(),
                format!("arn:{partition}:iam::111122223333:role/node")
            );
        }
    }

    #[test]
    fn look_alikes_are_not_role_arns() {
        for text in [
            "arn:aws:iam::111122223333:instance-profile/node",
            "arn:aws:sts::111122223333:assumed-role/node/i-1",
            "arn:aws:iam::111122223333:role/node ",
            "arn:aws:iam::111122223333:role/node*",
            "arn:aws:iam::111122223333:role/",
            "arn:aws:iam::${ACCOUNT}:role/node",
            "arn:aws:iam:us-east-1:111122223333:role/node",
        ] {
            assert_eq!(Arn::role(text), None, "{text}");
        }
    }
}
