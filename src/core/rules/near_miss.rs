//! Finds what in aws-auth was probably meant to map a role that it does not map.

use crate::core::aws_auth::{AwsAuth, MAP_ROLES, MAP_USERS, Section};
use crate::core::coverage::{ClusterView, NodeRole};
use crate::core::model::{Arn, Location, RoleName, without_path};
use crate::core::text::code;

/// An ARN that differs from the right one in at most this many characters may be a typo.
const MOST_TYPOS: usize = 2;

pub(super) struct NearMiss {
    pub evidence: String,
    pub location: Location,
}

/// The most telling near miss, if there is any.
pub(super) fn find(cluster: &ClusterView, role: &NodeRole) -> Option<NearMiss> {
    let search = Search {
        cluster,
        aws_auth: cluster.aws_auth()?,
        role: &role.name,
        wanted: without_path(role.arn),
    };
    search
        .row_with_wrong_arn()
        .or_else(|| search.lost_row())
        .or_else(|| search.blank_row())
        .or_else(|| search.misspelt_row())
}

struct Search<'s> {
    cluster: &'s ClusterView<'s>,
    aws_auth: &'s AwsAuth,
    role: &'s RoleName,
    /// The ARN that a row must have to map the role.
    wanted: String,
}

impl Search<'_> {
    /// A row that plainly means the role, in a form that never matches.
    fn row_with_wrong_arn(&self) -> Option<NearMiss> {
        self.aws_auth.live_rows().find_map(|found| {
            let written = &found.row.mapping.arn;
            let mistake = self.mistake_in(written)?;
            Some(NearMiss {
                evidence: format!("{} has {}, which {mistake}", found.line(), code(written)),
                location: found.locate(mistake),
            })
        })
    }

    /// What is wrong with the text as the role's ARN, or `None` if it does not mean the role.
    fn mistake_in(&self, written: &str) -> Option<&'static str> {
        let trimmed = written
            .trim_matches(|character: char| character.is_whitespace() || !character.is_ascii());
        if trimmed.eq_ignore_ascii_case(&self.wanted) {
            return Some("has stray white space");
        }
        if self.role.is(trimmed) {
            return Some("is a name, not an ARN");
        }
        let arn = Arn::parse(trimmed)?;
        let account = self.cluster.account();
        let parts: Vec<&str> = arn.resource.split('/').collect();
        match parts.as_slice() {
            ["instance-profile", ..] if self.is_profile_of_role(arn.name()) => {
                Some("is the instance profile, not the role")
            }
            ["assumed-role", name, ..] if self.role.is(name) => {
                Some("is an STS session, not the role")
            }
            _ if !self.role.is(arn.name()) => None,
            _ if arn.account != account.number => Some("is in another account"),
            _ if !arn.partition.eq_ignore_ascii_case(account.partition) => {
                Some("is in another partition")
            }
            _ if arn.has_path() => Some("includes the path, and so never matches"),
            _ => Some("is not the role's ARN"),
        }
    }

    /// Whether the profile is named after the role, or holds it.
    fn is_profile_of_role(&self, name: &str) -> bool {
        self.role.is(name)
            || self
                .cluster
                .iam()
                .profiles_holding(self.role)
                .iter()
                .any(|profile| profile.name.is(name))
    }

    /// The right ARN is in the text, but the authenticator does not get as far as using it.
    fn lost_row(&self) -> Option<NearMiss> {
        self.aws_auth.sections.values().find_map(|section| {
            let offset = find_whole_arn(&section.text, &self.wanted)?;
            let why = why_lost(section, offset)?;
            Some(NearMiss {
                evidence: format!("{} names the role, but {why}", section.line(offset)),
                location: section.locate(offset, "this does not take effect"),
            })
        })
    }

    fn blank_row(&self) -> Option<NearMiss> {
        let found = self
            .aws_auth
            .rows(MAP_ROLES)
            .find(|found| found.row.blank)?;
        Some(NearMiss {
            evidence: format!("{} has a blank `rolearn`", found.line()),
            location: found.locate("probably meant for this role"),
        })
    }

    fn misspelt_row(&self) -> Option<NearMiss> {
        let found = self.aws_auth.live_rows().find(|found| {
            let written = &found.row.mapping.arn;
            self.cluster.lacks_role(written)
                && strsim::levenshtein(written, &self.wanted) <= MOST_TYPOS
        })?;
        let written = code(&found.row.mapping.arn);
        Some(NearMiss {
            evidence: format!(
                "{} has the similar {written}, which does not exist",
                found.line()
            ),
            location: found.locate("perhaps a typo"),
        })
    }
}

/// Where the ARN stands in the text, in any case, and not as the start of a longer one.
fn find_whole_arn(text: &str, arn: &str) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    let arn = arn.to_ascii_lowercase();
    text.match_indices(&arn)
        .map(|(offset, _)| offset)
        .find(|offset| !text[offset + arn.len()..].starts_with(can_continue_arn))
}

fn can_continue_arn(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_+=.@-/".contains(character)
}

/// Why what is written at `offset` has no effect.
fn why_lost(section: &Section, offset: usize) -> Option<String> {
    if let Some(error) = &section.broken {
        return Some(format!(
            "the row is lost to a syntax error on {}",
            section.line(error.offset)
        ));
    }
    let nearest_above = section.losses.iter().rfind(|loss| loss.offset <= offset);
    if let Some(loss) = nearest_above.or(section.losses.first()) {
        return Some(loss.problem.clone());
    }
    if section.key == MAP_ROLES || section.key == MAP_USERS {
        return Some("not as the ARN of a row".to_owned());
    }
    None
}
