//! What the commands share that print steps for one cluster.

use crate::core::coverage::{ClusterView, Coverage};
use crate::core::model::{ClusterId, Scope};
use crate::core::text::code;
use crate::io::collect::ReadRequest;
use crate::io::collect::stacks::StackDepth;

pub fn read_request(cluster: ClusterId) -> ReadRequest {
    let mut scope = Scope::default();
    scope.add_cluster(cluster.region, cluster.name);
    ReadRequest {
        scope,
        stacks: StackDepth::InScope,
        ..ReadRequest::default()
    }
}

/// The cluster, or else the reason why it could not be read, or that there is none.
pub fn eks_cluster<'c, 'a>(
    coverage: &'c Coverage<'a>,
    id: ClusterId,
) -> Result<&'c ClusterView<'a>, String> {
    if let Some(cluster) = coverage.cluster(id)
        && cluster.is_eks()
    {
        return Ok(cluster);
    }
    let mut gaps = coverage.gaps().iter();
    match gaps.find(|gap| gap.cluster == Some(id.name)) {
        Some(gap) => Err(gap.failure.to_string()),
        None => Err(format!(
            "there is no EKS cluster {} in {}",
            code(id.name),
            code(id.region)
        )),
    }
}
