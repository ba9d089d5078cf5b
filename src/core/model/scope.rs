//! The part of an account that an audit covers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::RoleName;

/// What to read and judge. Snapshots and queued messages hold it: add fields only with a default.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub regions: BTreeMap<String, RegionScope>,
    /// Whether the name of every role in the account is judged.
    pub all_names: bool,
    /// Roles whose names are judged in any case, as are those of the node roles in scope.
    pub roles: BTreeSet<RoleName>,
    pub cluster_globs: ClusterGlobs,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct RegionScope {
    /// `None` is the whole region, with all its clusters and stacks.
    pub clusters: Option<BTreeSet<String>>,
    /// Stacks that are in scope even if no cluster in scope depends on them.
    pub stacks: BTreeSet<String>,
}

impl RegionScope {
    fn nothing() -> Self {
        Self {
            clusters: Some(BTreeSet::new()),
            stacks: BTreeSet::new(),
        }
    }

    fn is_whole(&self) -> bool {
        self.clusters.is_none()
    }

    /// Whether the cluster is in scope by name, and not only as part of the whole region.
    pub fn names_cluster(&self, cluster: &str) -> bool {
        self.clusters
            .as_ref()
            .is_some_and(|names| names.contains(cluster))
    }
}

impl Scope {
    /// A scope that covers nothing yet, and will admit only clusters that match the globs.
    pub fn within(cluster_globs: &ClusterGlobs) -> Self {
        Self {
            cluster_globs: cluster_globs.clone(),
            ..Self::default()
        }
    }

    pub fn whole_regions(regions: impl IntoIterator<Item = String>) -> Self {
        Self {
            regions: regions
                .into_iter()
                .map(|name| (name, RegionScope::default()))
                .collect(),
            ..Self::default()
        }
    }

    pub fn add_cluster(&mut self, region: &str, cluster: &str) {
        if let Some(clusters) = &mut self.region_mut(region).clusters {
            clusters.insert(cluster.to_owned());
        }
    }

    pub fn add_stack(&mut self, region: &str, stack: &str) {
        self.region_mut(region).stacks.insert(stack.to_owned());
    }

    pub fn add_region(&mut self, region: &str) {
        self.region_mut(region).clusters = None;
    }

    /// Keeps only these clusters and their roles.
    pub fn limit_to(&mut self, clusters: &[String]) {
        self.all_names = false;
        for region in self.regions.values_mut() {
            region.clusters = Some(clusters.iter().cloned().collect());
        }
    }

    fn region_mut(&mut self, region: &str) -> &mut RegionScope {
        self.regions
            .entry(region.to_owned())
            .or_insert_with(RegionScope::nothing)
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty() && self.roles.is_empty() && !self.all_names
    }

    pub fn has_whole_region(&self, region: &str) -> bool {
        self.regions.get(region).is_some_and(RegionScope::is_whole)
    }

    pub fn has_cluster(&self, region: &str, cluster: &str) -> bool {
        self.regions
            .get(region)
            .is_some_and(|scope| scope.is_whole() || scope.names_cluster(cluster))
            && self.cluster_globs.admits(cluster)
    }

    pub fn has_stack(&self, region: &str, stack: &str) -> bool {
        self.regions
            .get(region)
            .is_some_and(|scope| scope.is_whole() || scope.stacks.contains(stack))
    }

    /// Whether the role's name is judged even if no node in scope runs under it.
    pub fn has_name(&self, role: &RoleName) -> bool {
        self.all_names || self.roles.contains(role)
    }
}

/// Patterns of the cluster names to audit. One that starts with `!` excludes. With no including
/// pattern, every name that is not excluded is included.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClusterGlobs(pub Vec<String>);

impl ClusterGlobs {
    pub fn admits(&self, cluster: &str) -> bool {
        let (excluding, including): (Vec<&String>, Vec<&String>) =
            self.0.iter().partition(|glob| glob.starts_with('!'));
        let is_included = including.is_empty()
            || including
                .iter()
                .any(|glob| WildMatch::new(glob).matches(cluster));
        let is_excluded = excluding
            .iter()
            .filter_map(|glob| glob.strip_prefix('!'))
            .any(|glob| WildMatch::new(glob).matches(cluster));
        is_included && !is_excluded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(globs: &[&str]) -> Vec<&'static str> {
        let globs = ClusterGlobs(globs.iter().map(ToString::to_string).collect());
        ["prod", "prod-private", "dev"]
            .into_iter()
            .filter(|name| globs.admits(name))
            .collect()
    }

    #[test]
    fn an_exclusion_wins_wherever_it_stands() {
        assert_eq!(admitted(&[]), ["prod", "prod-private", "dev"]);
        assert_eq!(admitted(&["!*-private"]), ["prod", "dev"]);
        assert_eq!(admitted(&["!*-private", "prod*"]), ["prod"]);
    }
}
