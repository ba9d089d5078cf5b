//! The roles that IAM Identity Center makes for its permission sets.
//!
//! Removing an account's last assignment deletes the role. Assigning the set again makes a role
//! whose name has another suffix, and which no row or access entry names.

use super::{Iam, Role};

/// The path of these roles, which may go on with a region.
pub const IDENTITY_CENTER_PATH: &str = "/aws-reserved/sso.amazonaws.com/";

/// The permission set in a name of the form `AWSReservedSSO_SET_SUFFIX`.
pub fn permission_set(role_name: &str) -> Option<&str> {
    const PREFIX: &str = "AWSReservedSSO_";
    let (prefix, rest) = role_name.split_at_checked(PREFIX.len())?;
    let (set, _suffix) = rest.rsplit_once('_')?;
    prefix.eq_ignore_ascii_case(PREFIX).then_some(set)
}

impl Iam {
    /// The role that Identity Center has made in place of a deleted one of this name.
    ///
    /// Anyone can give a role such a name, and only AWS can give it the path.
    pub fn successor_of(&self, role_name: &str) -> Option<&Role> {
        let set = permission_set(role_name)?;
        let under_path = format!(":role{IDENTITY_CENTER_PATH}");
        self.found_roles()
            .filter(|role| role.arn.contains(&under_path) && !role.name.is(role_name))
            .filter(|role| {
                permission_set(&role.name).is_some_and(|own| own.eq_ignore_ascii_case(set))
            })
            .max_by_key(|role| role.created)
    }

    /// Whether a successor that [`Self::successor_of`] does not find is known not to exist.
    pub fn has_all_of_identity_center(&self) -> bool {
        self.complete || self.identity_center_is_listed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_set_is_all_between_the_prefix_and_the_last_underscore() {
        assert_eq!(
            permission_set("AWSReservedSSO_On_Call_0a1b"),
            Some("On_Call")
        );
        assert_eq!(permission_set("awsreservedsso_ops_0a1b"), Some("ops"));
        for name in [
            "AWSReservedSSO_Ops",
            "platform_admin_role_0a1b",
            "ééééééééé",
        ] {
            assert_eq!(permission_set(name), None, "{name}");
        }
    }
}
