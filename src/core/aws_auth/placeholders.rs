//! `${NAME}` in an ARN, which a tool such as envsubst fills in before the manifest is applied.

use std::borrow::Cow;
use std::ops::Range;

use crate::core::model::without_path;

/// Takes the place of a placeholder while an ARN is split, since a name such as
/// `${AWS::AccountId}` may hold the very characters at which it is split.
const GAP: &str = "\0";
/// The fields of a sound ARN, up to its resource.
const SOUND_FIELDS: [&str; 5] = ["arn", "aws", "iam", "", "111122223333"];
/// How the resources that people put in aws-auth start, rightly or not.
const RESOURCE_TYPES: [&str; 4] = ["role/", "user/", "instance-profile/", "assumed-role/"];

/// What a `${NAME}` in an ARN is taken for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Placeholders {
    /// Those very characters, as it is for the authenticator.
    #[default]
    Literal,
    /// A value that is still to come.
    Allowed,
}

impl Placeholders {
    /// The ARN as it will be if each allowed placeholder gets a value that suits its place. Any
    /// flaw that is left is in what was written around them.
    ///
    /// The values are made up, so the result is only to be judged, and never shown.
    pub fn fill_in(self, written: &str) -> Cow<'_, str> {
        if self == Self::Literal || !has_placeholder(written) || written.contains(GAP) {
            return Cow::Borrowed(written);
        }
        Cow::Owned(fill_gaps(&replace(written, |_| GAP.to_owned())))
    }

    /// A role's ARN without its path, and with its other placeholders as they were written.
    pub fn without_path(self, written: &str) -> String {
        if self == Self::Literal || !has_placeholder(written) {
            return without_path(written);
        }
        let masked = mask(written);
        match (masked.find('/'), masked.rfind('/')) {
            (Some(first), Some(last)) => format!("{}{}", &written[..first], &written[last..]),
            _ => written.to_owned(),
        }
    }
}

pub fn has_placeholder(text: &str) -> bool {
    spans(text).next().is_some()
}

/// The text with letters over each placeholder, byte for byte, so that every offset holds.
pub(super) fn mask(text: &str) -> String {
    replace(text, |placeholder| "x".repeat(placeholder.len()))
}

/// Where each `${NAME}` is. The name may be any expression that has no braces.
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("${").filter_map(|(start, opening)| {
        let name_start = start + opening.len();
        let name_end = name_start + text[name_start..].find(['{', '}'])?;
        let is_closed = text[name_end..].starts_with('}');
        let is_named = !text[name_start..name_end].trim().is_empty();
        (is_closed && is_named).then_some(start..name_end + 1)
    })
}

fn replace(text: &str, replacement: impl Fn(&str) -> String) -> String {
    let mut replaced = String::new();
    let mut copied_to = 0;
    for span in spans(text) {
        replaced += &text[copied_to..span.start];
        copied_to = span.end;
        replaced += &replacement(&text[span]);
    }
    replaced + &text[copied_to..]
}

fn fill_gaps(arn: &str) -> String {
    let mut fields: Vec<&str> = arn.splitn(SOUND_FIELDS.len() + 1, ':').collect();
    let resource = fields.pop().unwrap_or_default();
    let mut filled = Vec::new();
    if arn.starts_with(GAP) {
        // One at the start stands for all the fields that are not written, as in `${IAM}:role/a`.
        let unwritten = SOUND_FIELDS.iter().take(SOUND_FIELDS.len() - fields.len());
        filled.extend(unwritten.map(|field| field.to_string()));
    }
    for (field, sound) in fields.into_iter().zip(&SOUND_FIELDS[filled.len()..]) {
        filled.push(fill_field(field, sound));
    }
    filled.push(fill_resource(resource));
    filled.join(":")
}

/// Gives the field its sound value, if what is written around the gaps allows that.
fn fill_field(field: &str, sound: &str) -> String {
    if !field.contains(GAP) {
        return field.to_owned();
    }
    let written = field.replace(GAP, "");
    let is_account = sound.starts_with(|c: char| c.is_ascii_digit());
    if sound.is_empty() {
        // IAM has no regions, and nobody writes a placeholder for a value that must be empty.
        field.replace(GAP, "region")
    } else if is_account {
        format!("{written:0>width$}", width = sound.len())
    } else {
        field.replace(GAP, sound)
    }
}

fn fill_resource(resource: &str) -> String {
    let with_type = match resource.split_once(GAP) {
        Some(("", rest)) if RESOURCE_TYPES.iter().any(|kind| rest.starts_with(kind)) => {
            rest.to_owned()
        }
        Some(("", rest)) if rest.starts_with('/') => format!("role{rest}"),
        Some(("", _)) => format!("role/{resource}"),
        // A path brings its own slashes, as in `role${PATH}node`.
        Some((kind, rest)) if !kind.contains('/') && !rest.starts_with('/') => {
            format!("{kind}/{GAP}{rest}")
        }
        _ => resource.to_owned(),
    };
    with_type.replace(GAP, "x")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::model::Arn;

    fn is_role_without_path(written: &str) -> bool {
        Arn::role(&Placeholders::Allowed.fill_in(written)).is_some_and(|arn| !arn.has_path())
    }

    #[test]
    fn a_placeholder_may_stand_for_any_part_or_for_the_whole() {
        for written in [
            "${NODE_ROLE_ARN}",
            "${aws_iam_role.node[\"a/b\"].arn}",
            "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/node",
            "arn:aws${SUFFIX}:iam::${ACCOUNT:-111122223333}:role/${CLUSTER}-${POOL}",
            "arn:aws:iam::1111${REST}:role/node",
            "arn:aws:iam::111122223333:${RESOURCE}",
            "arn:aws:iam::111122223333:role${PATH}node",
            "${IAM}:role/node",
            "${IAM}::111122223333:role/node",
            "${IAM}role/node",
            "${ROLES}/node",
            "${ROLES}node",
        ] {
            assert!(is_role_without_path(written), "{written}");
            assert_eq!(Placeholders::Literal.fill_in(written), written);
        }
    }

    #[test]
    fn what_is_written_around_a_placeholder_still_counts() {
        for written in [
            "arn:aws:iam::${ACCOUNT}:instance-profile/node",
            "${IAM}:instance-profile/${NAME}",
            "arn:aws:sts::${ACCOUNT}:assumed-role/node/i-1",
            "arn:aws:iam:${REGION}:${ACCOUNT}:role/node",
            "arn:aws:iam:${ACCOUNT}:role/node",
            "arn:aws:iam::account-${ID}:role/node",
            "arn:aws:iam::${ACCOUNT}:role/eks/node",
            "arn:aws:iam::${ACCOUNT}:role/node-*",
            "arn:aws:iam::${ACCOUNT}:role/",
            "arn:aws:iam::${ACCOUNT}:role/<name>",
            "node-${CLUSTER}",
            "${ARN} ",
            "${ARN}\0",
            "${ARN",
            "${}",
            "$ARN",
            "${A}::::::::${é}",
        ] {
            assert!(!is_role_without_path(written), "{written}");
        }
    }

    #[test]
    fn a_slash_in_a_placeholder_is_no_part_of_the_path() {
        assert_eq!(
            Placeholders::Allowed.without_path("arn:aws:iam::${a/é}:role/eks/${b/c}"),
            "arn:aws:iam::${a/é}:role/${b/c}"
        );
    }
}
