//! Reads the node pools of Karpenter and Auto Mode, and the node classes that they refer to.
//!
//! The types here name every field that is taken from a response. A class's user data, which may
//! hold secrets, is not among them, and neither are its annotations, which may hold a copy.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::client::Client;
use super::discovery::ApiGroups;
use super::list::Resource;
use super::response::MAX_MESSAGE_LENGTH;
use crate::core::model::{
    Call, FailedCondition, Failure, NodeClass, NodeClassId, NodeClassIdentity, NodeClassKind,
    ProfileName, Unpaired, bare_name, role_arn,
};
use crate::core::text::{code, shorten};
use crate::io::aws::Session;

/// Auto Mode has Karpenter's kind of pool.
const POOLS: Resource = Resource {
    call: Call::ListNodePools,
    group: "karpenter.sh",
    kind: "NodePool",
    plural: "nodepools",
};

fn resource_of(kind: NodeClassKind) -> Resource {
    Resource {
        call: Call::ListNodeClasses,
        group: kind.group(),
        kind: kind.name(),
        plural: match kind {
            NodeClassKind::Karpenter => "ec2nodeclasses",
            NodeClassKind::AutoMode => "nodeclasses",
        },
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: String,
    creation_timestamp: Option<Timestamp>,
    /// An object that is being deleted launches no more nodes.
    deletion_timestamp: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Pool {
    metadata: Metadata,
    #[serde(default)]
    spec: PoolSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PoolSpec {
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    spec: TemplateSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TemplateSpec {
    node_class_ref: ClassReference,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClassReference {
    group: String,
    kind: String,
    name: String,
}

#[derive(Deserialize)]
struct Class {
    metadata: Metadata,
    #[serde(default)]
    spec: ClassSpec,
    #[serde(default)]
    status: ClassStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClassSpec {
    role: String,
    instance_profile: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClassStatus {
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
}

/// The names of pools, by the kind and then the name of their class.
type PoolsByClass = BTreeMap<NodeClassKind, BTreeMap<String, Vec<String>>>;

/// Which node classes to read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClassDepth {
    /// A kind of class to which no pool refers is not even listed.
    #[default]
    InUse,
    All,
}

/// The classes that a pool refers to, and what is left over of classes and pools.
pub async fn read(
    client: &mut Client<'_>,
    session: &Session,
    depth: ClassDepth,
) -> Result<(Vec<NodeClass>, Unpaired), Failure> {
    let groups = ApiGroups::read(client).await?;
    let mut pools_by_class = by_class(POOLS.list(client, groups.as_ref()).await?);
    let mut in_use = Vec::new();
    let mut unpaired = Unpaired::default();
    for kind in NodeClassKind::ALL {
        let mut pools = pools_by_class.remove(&kind).unwrap_or_default();
        if pools.is_empty() && depth == ClassDepth::InUse {
            continue;
        }
        let mut classes: Vec<Class> = resource_of(kind).list(client, groups.as_ref()).await?;
        classes.retain(|class| class.metadata.deletion_timestamp.is_none());
        for class in classes {
            match pools.remove(&class.metadata.name) {
                Some(pools) => in_use.push(class.convert(kind, pools, session)?),
                None => unpaired
                    .classes
                    .extend(class.convert(kind, Vec::new(), session).ok()),
            }
        }
        for (name, waiting) in pools {
            let class = NodeClassId { kind, name };
            let waiting = waiting.into_iter().map(|pool| (pool, class.clone()));
            unpaired.pools.extend(waiting);
        }
    }
    Ok((in_use, unpaired))
}

fn by_class(pools: Vec<Pool>) -> PoolsByClass {
    let mut by_class = PoolsByClass::new();
    for Pool { metadata, spec } in pools {
        let class = spec.template.spec.node_class_ref;
        if metadata.deletion_timestamp.is_none()
            && let Some(kind) = class.known_kind()
        {
            let of_kind = by_class.entry(kind).or_default();
            of_kind.entry(class.name).or_default().push(metadata.name);
        }
    }
    by_class
}

impl ClassReference {
    fn known_kind(&self) -> Option<NodeClassKind> {
        NodeClassKind::of_reference(&self.group, &self.kind)
    }
}

impl Class {
    fn convert(
        self,
        kind: NodeClassKind,
        pools: Vec<String>,
        session: &Session,
    ) -> Result<NodeClass, Failure> {
        let name = self.metadata.name;
        let Some(identity) = self.spec.identity(session) else {
            return Err(resource_of(kind).failure(&format!(
                "include {}, which names neither a role nor an instance profile",
                code(&name)
            )));
        };
        let conditions = self.status.conditions.into_iter();
        Ok(NodeClass {
            kind,
            name,
            identity,
            pools,
            failed_conditions: conditions.filter_map(Condition::if_failed).collect(),
            created: self.metadata.creation_timestamp,
        })
    }
}

impl ClassSpec {
    fn identity(self, session: &Session) -> Option<NodeClassIdentity> {
        if !self.role.is_empty() {
            // Karpenter drops a path.
            let arn = role_arn(&session.partition, &session.account, bare_name(&self.role));
            Some(NodeClassIdentity::Role(arn))
        } else if !self.instance_profile.is_empty() {
            let name = ProfileName::new(self.instance_profile);
            Some(NodeClassIdentity::Profile(name))
        } else {
            None
        }
    }
}

impl Condition {
    fn if_failed(self) -> Option<FailedCondition> {
        if self.status != "False" {
            return None;
        }
        Some(FailedCondition {
            kind: self.r#type,
            reason: self.reason,
            message: shorten(&self.message, MAX_MESSAGE_LENGTH),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reference_is_to_the_kind_that_nothing_in_it_rules_out() {
        let karpenter = Some(NodeClassKind::Karpenter);
        let auto_mode = Some(NodeClassKind::AutoMode);
        for (group, kind, expected) in [
            ("karpenter.k8s.aws", "EC2NodeClass", karpenter),
            ("", "EC2NodeClass", karpenter),
            ("", "", karpenter),
            ("eks.amazonaws.com", "NodeClass", auto_mode),
            ("eks.amazonaws.com", "EC2NodeClass", None),
            ("karpenter.kwok.sh", "KWOKNodeClass", None),
        ] {
            let reference = json!({"group": group, "kind": kind, "name": "default"});
            let reference: ClassReference = serde_json::from_value(reference).unwrap();
            assert_eq!(reference.known_kind(), expected, "{group} {kind}");
        }
    }
}
