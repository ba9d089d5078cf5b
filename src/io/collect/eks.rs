//! Clusters, node groups, Fargate profiles and access entries.

use std::collections::BTreeMap;

use aws_sdk_eks::{Client, types};
use futures::join;

use super::{count, kube, timestamp};
use crate::core::concurrent::each;
use crate::core::model::{
    AccessEntry, AccessPolicy, AuthMode, Call, Cluster, ConfigMap, EntryType, Failure, FailureKind,
    Read, Scope, Workers,
};
use crate::io::aws::{Gate, Session};

const AT_ONCE: usize = 16;

pub struct Reader<'a> {
    session: &'a Session,
    region: &'a str,
    client: std::cell::OnceCell<Client>,
    gate: Gate,
}

fn present<T>(value: Option<T>, call: Call) -> Result<T, Failure> {
    value.ok_or_else(|| Failure::new(call, FailureKind::Other, "the answer is empty"))
}

fn mode(cluster: &types::Cluster) -> AuthMode {
    // Clusters from before access entries have no access configuration. A mode that is new here may read either store.
    let mode = cluster
        .access_config
        .as_ref()
        .and_then(|config| config.authentication_mode.as_ref());
    mode.map_or(AuthMode::ConfigMap, |mode| {
        AuthMode::parse(mode.as_str()).unwrap_or(AuthMode::ApiAndConfigMap)
    })
}

/// Describes each name of a listing.
async fn described<T, F>(
    names: Result<Vec<String>, Failure>,
    describe: impl Fn(String) -> F,
) -> Read<BTreeMap<String, Read<T>>>
where
    F: Future<Output = Result<T, Failure>>,
{
    let one = async |name: String| (name.clone(), Read::from(describe(name).await));
    match names {
        Ok(names) => Read::Found(
            each(names, AT_ONCE, one)
                .await
                .into_iter()
                .filter(|(_, read)| !read.is_absent())
                .collect(),
        ),
        Err(failure) => Err(failure).into(),
    }
}

impl<'a> Reader<'a> {
    pub fn new(session: &'a Session, region: &'a str) -> Self {
        Self {
            session,
            region,
            client: Default::default(),
            gate: Gate::new(AT_ONCE),
        }
    }

    fn client(&self) -> &Client {
        self.client
            .get_or_init(|| Client::new(&self.session.config_in(self.region)))
    }

    pub(super) async fn clusters(
        &self,
        scope: &Scope,
    ) -> Result<BTreeMap<String, Read<Cluster>>, Failure> {
        let mut names = match scope
            .regions
            .get(self.region)
            .and_then(|region| region.clusters.clone())
        {
            Some(names) => names.into_iter().collect(),
            None => {
                let pages = self
                    .client()
                    .list_clusters()
                    .max_results(100)
                    .into_paginator()
                    .send();
                self.gate
                    .list(Call::ListClusters, pages, |page| {
                        page.clusters.unwrap_or_default()
                    })
                    .await?
            }
        };
        names.retain(|name| scope.cluster_globs.admits(name));
        let one = async |name: String| (name.clone(), Read::from(self.cluster(&name).await));
        // A silent endpoint holds its place for five seconds, so there are more places than EKS calls.
        Ok(each(names, 2 * AT_ONCE, one).await.into_iter().collect())
    }

    /// aws-auth alone, for the watch. `None` as in [`Cluster::aws_auth`].
    pub async fn aws_auth(&self, name: &str) -> Result<Option<Read<ConfigMap>>, Failure> {
        Ok(self.aws_auth_of(name, &self.describe(name).await?).await)
    }

    async fn describe(&self, name: &str) -> Result<types::Cluster, Failure> {
        const CALL: Call = Call::DescribeCluster;
        // Other distributions' names, such as kOps' with dots, are ones that EKS refuses to look up.
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || !name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            return Err(Failure::new(
                CALL,
                FailureKind::NotFound,
                "no EKS cluster can have this name",
            ));
        }
        present(
            self.gate
                .call(CALL, || self.client().describe_cluster().name(name).send())
                .await?
                .cluster,
            CALL,
        )
    }

    async fn aws_auth_of(&self, name: &str, cluster: &types::Cluster) -> Option<Read<ConfigMap>> {
        let has_no_endpoint = matches!(
            cluster.status.as_ref()?.as_str(),
            "CREATING" | "PENDING" | "FAILED" | "DELETING"
        );
        if has_no_endpoint || !mode(cluster).reads_aws_auth() {
            return None;
        }
        let endpoint = kube::Endpoint {
            cluster: name,
            region: self.region,
            url: cluster.endpoint().unwrap_or_default(),
            authority: cluster
                .certificate_authority()
                .and_then(|authority| authority.data())
                .unwrap_or_default(),
            private: cluster
                .resources_vpc_config()
                .is_some_and(|vpc| !vpc.endpoint_public_access),
        };
        Some(Box::pin(endpoint.aws_auth(self.session)).await.into())
    }

    async fn cluster(&self, name: &str) -> Result<Cluster, Failure> {
        let cluster = self.describe(name).await?;
        let (mode, status) = (
            mode(&cluster),
            cluster
                .status()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        let entries = async {
            match status.as_str() {
                _ if !mode.reads_entries() => Read::Found(BTreeMap::new()),
                // Until the cluster is up, nobody's identity is settled.
                "CREATING" | "FAILED" => Read::Absent,
                _ => self.entries(name).await,
            }
        };
        let (nodegroups, fargate_profiles, entries, aws_auth) = join!(
            self.nodegroups(name),
            self.fargate_profiles(name),
            entries,
            self.aws_auth_of(name, &cluster)
        );
        let auto_role = cluster
            .compute_config
            .filter(|config| config.enabled == Some(true))
            .and_then(|config| config.node_role_arn);
        let created = timestamp(cluster.created_at);
        Ok(Cluster {
            status,
            mode,
            auto_role,
            created,
            nodegroups,
            fargate_profiles,
            entries,
            aws_auth,
        })
    }

    async fn nodegroups(&self, cluster: &str) -> Read<BTreeMap<String, Read<Workers>>> {
        const CALL: Call = Call::DescribeNodegroup;
        let pages = self
            .client()
            .list_nodegroups()
            .cluster_name(cluster)
            .max_results(100)
            .into_paginator()
            .send();
        let names = self
            .gate
            .list(Call::ListNodegroups, pages, |page| {
                page.nodegroups.unwrap_or_default()
            })
            .await;
        described(names, async |name| {
            let send = || {
                self.client()
                    .describe_nodegroup()
                    .cluster_name(cluster)
                    .nodegroup_name(name)
                    .send()
            };
            let group = present(self.gate.call(CALL, send).await?.nodegroup, CALL)?;
            let issues = group
                .health
                .and_then(|health| health.issues)
                .unwrap_or_default()
                .into_iter();
            Ok(Workers {
                arn: group.nodegroup_arn,
                role_arn: present(group.node_role, CALL)?,
                status: group
                    .status
                    .map(|status| status.to_string())
                    .unwrap_or_default(),
                desired: count(
                    group
                        .scaling_config
                        .and_then(|scaling| scaling.desired_size),
                ),
                windows: group
                    .ami_type
                    .is_some_and(|ami| ami.as_str().starts_with("WINDOWS")),
                created: timestamp(group.created_at),
                health: issues
                    .filter_map(|issue| {
                        Some((issue.code?.to_string(), issue.message.unwrap_or_default()))
                    })
                    .collect(),
            })
        })
        .await
    }

    async fn fargate_profiles(&self, cluster: &str) -> Read<BTreeMap<String, Read<Workers>>> {
        const CALL: Call = Call::DescribeFargateProfile;
        let pages = self
            .client()
            .list_fargate_profiles()
            .cluster_name(cluster)
            .max_results(100)
            .into_paginator()
            .send();
        let names = self
            .gate
            .list(Call::ListFargateProfiles, pages, |page| {
                page.fargate_profile_names.unwrap_or_default()
            })
            .await;
        described(names, async |name| {
            let send = || {
                self.client()
                    .describe_fargate_profile()
                    .cluster_name(cluster)
                    .fargate_profile_name(name)
                    .send()
            };
            let profile = present(self.gate.call(CALL, send).await?.fargate_profile, CALL)?;
            let issues = profile
                .health
                .and_then(|health| health.issues)
                .unwrap_or_default()
                .into_iter();
            Ok(Workers {
                arn: profile.fargate_profile_arn,
                role_arn: present(profile.pod_execution_role_arn, CALL)?,
                status: profile
                    .status
                    .map(|status| status.to_string())
                    .unwrap_or_default(),
                created: timestamp(profile.created_at),
                health: issues
                    .filter_map(|issue| {
                        Some((issue.code?.to_string(), issue.message.unwrap_or_default()))
                    })
                    .collect(),
                ..Workers::default()
            })
        })
        .await
    }

    async fn entries(&self, cluster: &str) -> Read<BTreeMap<String, Read<AccessEntry>>> {
        const CALL: Call = Call::DescribeAccessEntry;
        let pages = self
            .client()
            .list_access_entries()
            .cluster_name(cluster)
            .max_results(100)
            .into_paginator()
            .send();
        let arns = self
            .gate
            .list(Call::ListAccessEntries, pages, |page| {
                page.access_entries.unwrap_or_default()
            })
            .await;
        // Users' entries, and those that EKS keeps for itself, can be no node's.
        let is_role =
            |arn: &String| arn.contains(":role/") && !arn.contains(":role/aws-service-role/");
        described(
            arns.map(|arns| arns.into_iter().filter(is_role).collect()),
            async |arn| {
                let send = || {
                    self.client()
                        .describe_access_entry()
                        .cluster_name(cluster)
                        .principal_arn(&arn)
                        .send()
                };
                let entry = present(self.gate.call(CALL, send).await?.access_entry, CALL)?;
                let kind = entry.r#type.map_or(EntryType::Standard, EntryType::from);
                let policies = if !kind.takes_access_policies() {
                    Ok(Vec::new())
                } else {
                    self.policies(cluster, &arn).await
                };
                let (groups, created) = (
                    entry.kubernetes_groups.unwrap_or_default(),
                    timestamp(entry.created_at),
                );
                Ok(AccessEntry {
                    kind,
                    username: entry.username,
                    groups,
                    created,
                    policies: policies.into(),
                })
            },
        )
        .await
    }

    async fn policies(&self, cluster: &str, arn: &str) -> Result<Vec<AccessPolicy>, Failure> {
        let pages = self
            .client()
            .list_associated_access_policies()
            .cluster_name(cluster)
            .principal_arn(arn)
            .into_paginator();
        let policy = |policy: types::AssociatedAccessPolicy| AccessPolicy {
            arn: policy.policy_arn.unwrap_or_default(),
            namespaces: policy
                .access_scope
                .and_then(|scope| scope.namespaces)
                .unwrap_or_default(),
        };
        let list = self
            .gate
            .list(Call::ListAssociatedAccessPolicies, pages.send(), |page| {
                page.associated_access_policies
                    .unwrap_or_default()
                    .into_iter()
                    .map(policy)
            });
        list.await
    }
}
