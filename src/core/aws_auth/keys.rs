//! The keys of the ConfigMap's data that the authenticator reads. They are case-sensitive.

pub const MAP_ROLES: &str = "mapRoles";
pub const MAP_USERS: &str = "mapUsers";
pub const MAP_ACCOUNTS: &str = "mapAccounts";

/// How many letters of a key may be wrong, missing, added or swapped for it to count as misspelt.
const MOST_TYPOS: usize = 2;
/// No longer key is close to a known one, so it is not worth comparing.
const LONGEST_MISSPELLING: usize = 19;

/// Whether the authenticator reads this key, or it looks meant for one that it does.
pub fn is_mapping_key(key: &str) -> bool {
    intended_key(key).is_some()
}

/// The known key that this one is, or is a misspelling of.
pub fn intended_key(key: &str) -> Option<&'static str> {
    if key.len() > LONGEST_MISSPELLING {
        return None;
    }
    let key = key.to_ascii_lowercase();
    [MAP_ROLES, MAP_USERS, MAP_ACCOUNTS]
        .into_iter()
        .find(|known| strsim::osa_distance(&key, &known.to_ascii_lowercase()) <= MOST_TYPOS)
}

/// The field that holds the ARN in the rows under this key.
pub fn arn_field(key: &str) -> &'static str {
    if key == MAP_ROLES {
        "rolearn"
    } else {
        "userarn"
    }
}
