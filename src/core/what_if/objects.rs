//! Reads the Kubernetes objects that bear on identity, whichever tool applies them.

use serde_json::Value;

use super::edits::{AwsAuthEdit, ClassEdit, ClusterEdit, ConfigMapData};
use crate::core::aws_auth::{MAP_ACCOUNTS, MAP_ROLES, MAP_USERS, SyntaxError, manifest};
use crate::core::model::{ConfigMap, KUBE_SYSTEM, NodeClassId, NodeClassKind, ProfileName};

/// The API group of node pools, Auto Mode's too.
const POOL_GROUP: &str = "karpenter.sh";

#[derive(Debug, Clone, PartialEq)]
pub enum Object {
    AwsAuth(ConfigMapData),
    Class {
        id: NodeClassId,
        role: Option<String>,
        profile: Option<String>,
    },
    /// `class` is `None` for another provider's class.
    Pool {
        name: String,
        class: Option<NodeClassId>,
    },
}

impl Object {
    /// Those in a YAML or JSON text, which may have several documents or be a list.
    pub fn all_in_text(text: &str) -> Result<Vec<Self>, SyntaxError> {
        manifest::read_objects(text, |object| {
            Self::read(&|path| {
                path.iter()
                    .try_fold(object, |node, key| node.get(key))?
                    .as_text()
            })
        })
    }

    /// `None` for any other object.
    pub fn from_json(object: &Value) -> Option<Self> {
        Self::read(&|path| path.iter().fold(object, |value, key| &value[key]).as_str())
    }

    /// `field` gives the text at a path of keys.
    fn read<'a>(field: &dyn Fn(&[&str]) -> Option<&'a str>) -> Option<Self> {
        let text = |path: &[&str]| {
            field(path)
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let name = text(&["metadata", "name"])?;
        let kind = field(&["kind"])?;
        let (group, _) = field(&["apiVersion"])
            .unwrap_or_default()
            .split_once('/')
            .unwrap_or_default();

        // Kustomize and `kubectl -n` supply the namespace later.
        let namespace = field(&["metadata", "namespace"]).unwrap_or(KUBE_SYSTEM);
        if kind == "ConfigMap" && name == "aws-auth" && namespace == KUBE_SYSTEM {
            let keys = [MAP_ROLES, MAP_USERS, MAP_ACCOUNTS].into_iter();
            let data = keys.filter_map(|key| Some((key.to_owned(), text(&["data", key])?)));
            return Some(Self::AwsAuth(data.collect()));
        }
        if kind == "NodePool" && group == POOL_GROUP {
            let reference = |key| text(&["spec", "template", "spec", "nodeClassRef", key]);
            let kind = NodeClassKind::of_reference(
                &reference("group").unwrap_or_default(),
                &reference("kind").unwrap_or_default(),
            );
            let class = kind
                .zip(reference("name"))
                .map(|(kind, name)| NodeClassId { kind, name });
            return Some(Self::Pool { name, class });
        }
        let mut kinds = NodeClassKind::ALL.into_iter();
        let kind = kinds.find(|known| known.name() == kind && known.group() == group)?;
        Some(Self::Class {
            id: NodeClassId { kind, name },
            role: text(&["spec", "role"]),
            profile: text(&["spec", "instanceProfile"]),
        })
    }

    pub fn is_aws_auth(&self) -> bool {
        matches!(self, Self::AwsAuth(_))
    }

    /// Whether both are the same object of a cluster, in any version.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.deletion() == other.deletion()
    }

    /// What applying it does. `None` for a class that names neither a role nor a profile, and for a
    /// pool whose class is not known.
    pub fn application(&self) -> Option<ClusterEdit> {
        Some(match self.clone() {
            Self::AwsAuth(data) => ClusterEdit::AwsAuth(AwsAuthEdit::Put(ConfigMap {
                data,
                managers: Vec::new(),
            })),
            Self::Class {
                id,
                role: Some(role),
                ..
            } => ClusterEdit::NodeClass(id, ClassEdit::PutWithRole(role)),
            Self::Class { id, profile, .. } => {
                ClusterEdit::NodeClass(id, ClassEdit::PutWithProfile(ProfileName::new(profile?)))
            }
            Self::Pool { name, class } => ClusterEdit::NodePool(name, Some(class?)),
        })
    }

    pub fn deletion(&self) -> ClusterEdit {
        match self {
            Self::AwsAuth(_) => ClusterEdit::AwsAuth(AwsAuthEdit::Delete),
            Self::Class { id, .. } => ClusterEdit::NodeClass(id.clone(), ClassEdit::Delete),
            Self::Pool { name, .. } => ClusterEdit::NodePool(name.clone(), None),
        }
    }
}
