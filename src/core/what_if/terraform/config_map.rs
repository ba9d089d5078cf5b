//! A plan's writes to aws-auth, in each resource that terraform-aws-eks and its examples have used for them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::clusters::region_of;
use super::{Plan, Resource};
use crate::core::aws_auth::{MAP_ACCOUNTS, MAP_ROLES, MAP_USERS, is_mapping_key, manifest};
use crate::core::input::TextFile;
use crate::core::model::{Account, ConfigMap, Failure, Read};
use crate::core::text::{code, codes};
use crate::core::what_if::edits::cluster_mut;

type Data = BTreeMap<String, String>;

struct Write<'a> {
    resource: &'a Resource,
    /// It owns the whole ConfigMap, and not only its own keys.
    whole: bool,
    before: Data,
    after: Result<Data, Failure>,
}

fn data(value: &Value) -> Data {
    let pairs = value
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| is_mapping_key(key));
    pairs
        .filter_map(|(key, text)| Some((key.clone(), text.as_str()?.to_owned())))
        .collect()
}

fn in_manifest(text: Option<&str>) -> Option<Data> {
    let input = TextFile {
        name: String::new(),
        text: text?.to_owned(),
    };
    Some(manifest::find(&input).ok()?.pop()?.map.data)
}

impl<'a> Write<'a> {
    fn of(resource: &'a Resource) -> Option<Self> {
        let (metadata, data_at) = match resource.kind.as_str() {
            "kubectl_manifest" => return Self::of_text(resource, "/yaml_body", |text| Some(text)),
            // Version 18 had no resource; its example patches the module's output in with kubectl.
            "null_resource" => {
                return Self::of_text(resource, "/triggers/cmd_patch", |command| {
                    Some(command.split_once("--patch \"")?.1.split_once("\" -n ")?.0)
                });
            }
            "kubernetes_manifest" => ("/manifest/metadata", "/manifest/data"),
            kind if kind.starts_with("kubernetes_config_map") => ("/metadata/0", "/data"),
            _ => return None,
        };
        let field = |name: &str| {
            resource
                .new_value(&format!("{metadata}/{name}"))
                .or(resource.old(&format!("{metadata}/{name}")))
        };
        if field("name") != Some("aws-auth")
            || field("namespace").is_some_and(|namespace| namespace != "kube-system")
        {
            return None;
        }
        let at = |side: &Value| side.pointer(data_at).map(data).unwrap_or_default();
        let unknown = [MAP_ROLES, MAP_USERS, MAP_ACCOUNTS]
            .into_iter()
            .any(|key| resource.is_unknown(&format!("{data_at}/{key}")));
        let after = if unknown {
            Err(resource.unknown("data"))
        } else {
            Ok(at(&resource.after))
        };
        Some(Self {
            resource,
            whole: !resource.kind.ends_with("_data"),
            before: at(&resource.before),
            after,
        })
    }

    fn of_text(
        resource: &'a Resource,
        pointer: &str,
        manifest: fn(&str) -> Option<&str>,
    ) -> Option<Self> {
        let is_patch = resource.kind == "null_resource";
        let before = in_manifest(resource.old(pointer).and_then(manifest));
        let after = in_manifest(resource.new_value(pointer).and_then(manifest));
        let may_be_it = resource.is_unknown(pointer)
            && (before.is_some() || resource.address.replace('-', "_").contains("aws_auth"));
        let after = match after {
            Some(data) => Ok(data),
            None if may_be_it => Err(resource.unknown(pointer.trim_start_matches('/'))),
            None => before.as_ref().map(|_| Ok(Data::new()))?,
        };
        // Destroying a null_resource runs nothing.
        Some(Self {
            resource,
            whole: !is_patch,
            before: before.filter(|_| !is_patch).unwrap_or_default(),
            after,
        })
    }

    fn apply(&self, current: Read<ConfigMap>) -> Read<ConfigMap> {
        match (&self.after, current) {
            _ if self.whole && !self.resource.is_written() => Read::Absent,
            (Err(unknown), _) => Read::Unreadable(unknown.clone()),
            (Ok(data), Read::Found(mut map)) if !self.whole => {
                map.data.retain(|key, _| !self.before.contains_key(key));
                map.data.extend(data.clone());
                Read::Found(map)
            }
            (Ok(data), Read::Unreadable(failure))
                if !self.whole && !data.contains_key(MAP_ROLES) =>
            {
                Read::Unreadable(failure)
            }
            (Ok(data), _) => Read::Found(ConfigMap {
                data: data.clone(),
                managers: Vec::new(),
            }),
        }
    }
}

impl Plan {
    pub(super) fn apply_config_maps(
        &self,
        account: &mut Account,
        chosen: Option<&str>,
    ) -> Result<(), String> {
        let changing = self
            .resources
            .iter()
            .filter(|resource| resource.is_written() || resource.does("delete"));
        let mut writes: Vec<Write> = changing.filter_map(Write::of).collect();
        writes.sort_by_key(|write| (write.resource.is_written(), !write.whole));
        let names: Vec<String> = account
            .regions
            .iter()
            .flat_map(|region| region.clusters())
            .map(|(name, _)| name.clone())
            .collect();
        let only = names
            .first()
            .map(String::as_str)
            .filter(|_| names.len() == 1);
        let all_read = account.failure.is_none()
            && account.regions.iter().all(|region| {
                region
                    .clusters
                    .found()
                    .is_some_and(|all| all.values().all(|c| c.failure().is_none()))
            });
        let declares_several = self.of(&["aws_eks_cluster"]).count() > 1;
        for write in &writes {
            let nearest = self.nearest_cluster(write.resource);
            let name = nearest
                .filter(|_| declares_several)
                .or(chosen)
                .or(nearest)
                .or(only.filter(|_| all_read));
            let region = name.map_or(Ok(None), |name| region_of(account, write.resource, name))?;
            match name
                .zip(region)
                .and_then(|(name, region)| cluster_mut(account, region, name))
            {
                Some(cluster) => {
                    cluster.aws_auth =
                        Some(write.apply(cluster.aws_auth.take().unwrap_or(Read::Absent)))
                }
                None if name.is_some() || !all_read => {
                    account.unknowns.push(write.resource.unseen("cluster"))
                }
                None => {
                    return Err(format!(
                        "say with --cluster whose aws-auth {} writes; the clusters are: {}",
                        code(&write.resource.address),
                        codes(&names)
                    ));
                }
            }
        }
        Ok(())
    }
}
