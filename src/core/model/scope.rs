//! What one look at an account covers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub regions: BTreeMap<String, RegionScope>,
    /// Whether the name of every role is judged. Those of `roles`, and of the node roles in scope, always are.
    pub all_names: bool,
    pub roles: BTreeSet<String>,
    pub cluster_globs: ClusterGlobs,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct RegionScope {
    /// `None` is the whole region.
    pub clusters: Option<BTreeSet<String>>,
    /// Stacks that are in scope even if no cluster in scope depends on them.
    pub stacks: BTreeSet<String>,
}

impl Scope {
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
        self.regions
            .values_mut()
            .for_each(|region| region.clusters = Some(clusters.iter().cloned().collect()));
    }

    fn region_mut(&mut self, region: &str) -> &mut RegionScope {
        let nothing = || RegionScope {
            clusters: Some(BTreeSet::new()),
            stacks: BTreeSet::new(),
        };
        self.regions
            .entry(region.to_owned())
            .or_insert_with(nothing)
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty() && self.roles.is_empty() && !self.all_names
    }

    pub fn has_whole_region(&self, region: &str) -> bool {
        self.regions
            .get(region)
            .is_some_and(|scope| scope.clusters.is_none())
    }

    pub fn has_cluster(&self, region: &str, cluster: &str) -> bool {
        let listed = |scope: &RegionScope| {
            scope
                .clusters
                .as_ref()
                .is_none_or(|names| names.contains(cluster))
        };
        self.regions.get(region).is_some_and(listed) && self.cluster_globs.admits(cluster)
    }

    pub fn has_stack(&self, region: &str, stack: &str) -> bool {
        self.regions
            .get(region)
            .is_some_and(|scope| scope.clusters.is_none() || scope.stacks.contains(stack))
    }

    pub fn has_name(&self, role: &str) -> bool {
        self.all_names
            || self
                .roles
                .iter()
                .any(|name| name.eq_ignore_ascii_case(role))
    }
}

/// Cluster names to audit. `!` excludes; with no including glob, every other name is included.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClusterGlobs(pub Vec<String>);

impl ClusterGlobs {
    pub fn admits(&self, cluster: &str) -> bool {
        let matches = |glob: &str| WildMatch::new(glob).matches(cluster);
        let mut including = self
            .0
            .iter()
            .filter(|glob| !glob.starts_with('!'))
            .peekable();
        (including.peek().is_none() || including.any(|glob| matches(glob)))
            && !self
                .0
                .iter()
                .filter_map(|glob| glob.strip_prefix('!'))
                .any(matches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exclusion_wins_wherever_it_stands() {
        let admitted = |globs: &[&str]| {
            let globs = ClusterGlobs(globs.iter().map(ToString::to_string).collect());
            ["prod", "prod-private", "dev"].map(|name| globs.admits(name))
        };
        assert_eq!(admitted(&[]), [true, true, true]);
        assert_eq!(admitted(&["!*-private"]), [true, false, true]);
        assert_eq!(admitted(&["!*-private", "prod*"]), [true, false, false]);
    }
}
