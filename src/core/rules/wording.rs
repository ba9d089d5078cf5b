//! Phrases that several rules use.

use std::collections::BTreeSet;

use crate::core::coverage::{Coverage, Source};
use crate::core::model::SourceKind;
use crate::core::text::{code, list};

pub fn source(source: &Source) -> String {
    let noun = match source.kind {
        SourceKind::ManagedNodeGroup => "node group",
        SourceKind::SelfManagedGroup => "Auto Scaling group",
        SourceKind::FargateProfile => "Fargate profile",
        SourceKind::Karpenter if source.leftover => "Karpenter profile",
        SourceKind::Karpenter => "Karpenter pool",
        SourceKind::AutoMode => "Auto Mode pool",
        SourceKind::Hybrid => "hybrid entry",
        SourceKind::Instance => "instance",
    };
    format!("{noun} {}", code(source.name))
}

pub fn sources(sources: &[&Source]) -> String {
    let mut seen = BTreeSet::new();
    list(
        sources
            .iter()
            .filter(|s| seen.insert((s.kind, s.name)))
            .map(|s| source(s)),
    )
}

/// Where a role is in use, as lines of evidence.
pub fn uses(coverage: &Coverage, role: &str) -> Vec<String> {
    let line = |(cluster, user): (&crate::core::coverage::ClusterView, _)| {
        format!(
            "{} of cluster {} runs under {}",
            source(user),
            code(cluster.name),
            code(role)
        )
    };
    coverage.users_of(role).map(line).collect()
}

pub const RENAME: &str = "IAM cannot rename a role, and a node group cannot change its role: a new name replaces the \
    role, the node groups that use it and their nodes.";

pub const SPLIT: &str = "A role has one identity in a cluster. Give each of these kinds of node a role of its own, and map it.";

pub const NO_NODE: &str = "If the instance is no node, take the cluster's tag off it. If it is one, give its role a node's identity.";
