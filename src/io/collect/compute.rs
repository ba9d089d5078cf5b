//! Auto Scaling groups, their launch templates, and instances.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_autoscaling::types::{AutoScalingGroup, LaunchTemplateSpecification};
use aws_sdk_ec2::types::{self, Filter};

use super::{count, timestamp};
use crate::core::concurrent::each;
use crate::core::model::{
    CLUSTER_NAME_TAGS, CLUSTER_TAG_PREFIX, Call, Failure, FailureKind, Instance, Owner,
    ProfileName, Read, ScalingGroup, Scope, tagged_clusters,
};
use crate::io::aws::{Gate, Session};

type Tags<'a> = BTreeMap<&'a str, &'a str>;

pub struct Reader<'a> {
    session: &'a Session,
    region: &'a str,
    gate: Gate,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Launch {
    Template {
        id: Option<String>,
        name: Option<String>,
        version: String,
    },
    Configuration(String),
}

impl<'a> Reader<'a> {
    pub fn new(session: &'a Session, region: &'a str) -> Self {
        Self {
            session,
            region,
            gate: Gate::new(8),
        }
    }

    fn has_no_cluster(&self, scope: &Scope) -> bool {
        scope
            .regions
            .get(self.region)
            .is_none_or(|region| region.clusters.as_ref().is_some_and(BTreeSet::is_empty))
    }

    /// The cluster that a group's tags name.
    pub async fn cluster_of_group(&self, name: &str) -> Result<Option<String>, Failure> {
        Ok(self
            .list_groups(Some(name))
            .await?
            .pop()
            .map(|(group, _)| group.cluster))
    }

    async fn list_groups(
        &self,
        name: Option<&str>,
    ) -> Result<Vec<(ScalingGroup, BTreeSet<Launch>)>, Failure> {
        let client = aws_sdk_autoscaling::Client::new(&self.session.config_in(self.region));
        let request = client
            .describe_auto_scaling_groups()
            .set_auto_scaling_group_names(name.map(|name| vec![name.to_owned()]));
        let pages = request.max_records(100).into_paginator().send();
        let groups = |page: Vec<AutoScalingGroup>| page.into_iter().flat_map(groups_of);
        self.gate
            .list(Call::DescribeAutoScalingGroups, pages, |page| {
                groups(page.auto_scaling_groups.unwrap_or_default())
            })
            .await
    }

    pub(super) async fn groups(&self, scope: &Scope) -> Result<Vec<ScalingGroup>, Failure> {
        if self.has_no_cluster(scope) {
            return Ok(Vec::new());
        }
        let mut groups = self.list_groups(None).await?;
        groups.retain(|(group, _)| scope.has_cluster(self.region, &group.cluster));
        groups.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let launches: BTreeSet<Launch> = groups
            .iter()
            .flat_map(|(_, launches)| launches)
            .cloned()
            .collect();
        let read =
            async |launch: Launch| (launch.clone(), Read::from(self.profile_of(launch).await));
        let profiles: BTreeMap<_, _> = each(launches, 8, read).await.into_iter().collect();
        let fill = |(group, launches): (ScalingGroup, BTreeSet<Launch>)| ScalingGroup {
            launches: launches
                .iter()
                .filter_map(|launch| profiles.get(launch))
                .cloned()
                .collect(),
            ..group
        };
        Ok(groups.into_iter().map(fill).collect())
    }

    async fn profile_of(&self, launch: Launch) -> Result<Option<ProfileName>, Failure> {
        let config = self.session.config_in(self.region);
        let (call, found) = match launch {
            Launch::Template { id, name, version } => {
                let (call, client) = (
                    Call::DescribeLaunchTemplateVersions,
                    aws_sdk_ec2::Client::new(&config),
                );
                let request = client
                    .describe_launch_template_versions()
                    .set_launch_template_id(id)
                    .set_launch_template_name(name);
                let pages = request.versions(version).into_paginator().send();
                let version = self
                    .gate
                    .list(call.clone(), pages, |page| {
                        page.launch_template_versions.unwrap_or_default()
                    })
                    .await?
                    .pop();
                (
                    call,
                    version.map(|v| {
                        v.launch_template_data
                            .and_then(|data| data.iam_instance_profile)
                            .and_then(|p| p.arn.or(p.name))
                    }),
                )
            }
            Launch::Configuration(name) => {
                let (call, client) = (
                    Call::DescribeLaunchConfigurations,
                    aws_sdk_autoscaling::Client::new(&config),
                );
                let pages = client
                    .describe_launch_configurations()
                    .launch_configuration_names(name)
                    .into_paginator()
                    .send();
                let found = self
                    .gate
                    .list(call.clone(), pages, |page| {
                        page.launch_configurations.unwrap_or_default()
                    })
                    .await?
                    .pop();
                (
                    call,
                    found.map(|configuration| configuration.iam_instance_profile),
                )
            }
        };
        let profile =
            found.ok_or_else(|| Failure::new(call, FailureKind::NotFound, "it does not exist"))?;
        Ok(profile
            .filter(|profile| !profile.is_empty())
            .map(|profile| ProfileName::in_arn(&profile)))
    }

    pub(super) async fn instances(&self, scope: &Scope) -> Result<Vec<Instance>, Failure> {
        if self.has_no_cluster(scope) {
            return Ok(Vec::new());
        }
        let keys = CLUSTER_NAME_TAGS
            .map(str::to_owned)
            .into_iter()
            .chain([format!("{CLUSTER_TAG_PREFIX}*")]);
        let client = aws_sdk_ec2::Client::new(&self.session.config_in(self.region));
        let request = client
            .describe_instances()
            .filters(
                Filter::builder()
                    .name("instance-state-name")
                    .values("pending")
                    .values("running")
                    .build(),
            )
            .filters(
                Filter::builder()
                    .name("tag-key")
                    .set_values(Some(keys.collect()))
                    .build(),
            )
            // Without this, EC2 may hide Auto Mode's instances.
            .include_managed_resources(true);
        let pages = request.max_results(1000).into_paginator().send();
        let list = self.gate.list(Call::DescribeInstances, pages, |page| {
            let all = page
                .reservations
                .unwrap_or_default()
                .into_iter()
                .flat_map(|r| r.instances.unwrap_or_default());
            all.flat_map(instances_of)
                .filter(|instance| scope.has_cluster(self.region, &instance.cluster))
        });
        let mut instances = list.await?;
        instances.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(instances)
    }
}

/// One for each cluster that its tags name.
fn groups_of(found: AutoScalingGroup) -> Vec<(ScalingGroup, BTreeSet<Launch>)> {
    let tags: Tags = found
        .tags()
        .iter()
        .filter_map(|tag| Some((tag.key()?, tag.value().unwrap_or(""))))
        .collect();
    tagged_clusters(tags.clone())
        .into_iter()
        .filter_map(|cluster| group(&found, &tags, cluster))
        .collect()
}

fn group(
    group: &AutoScalingGroup,
    tags: &Tags,
    cluster: String,
) -> Option<(ScalingGroup, BTreeSet<Launch>)> {
    let made = ScalingGroup {
        name: group.auto_scaling_group_name.clone()?,
        cluster,
        nodegroup: tags.get("eks:nodegroup-name").map(ToString::to_string),
        desired: count(group.desired_capacity).unwrap_or(0),
        deleting: group.status.is_some(),
        created: timestamp(group.created_time),
        launches: Vec::new(),
    };
    let launches = if made.nodegroup.is_some() && made.desired > 0 || made.deleting {
        BTreeSet::new()
    } else {
        launches(group)
    };
    Some((made, launches))
}

fn launches(group: &AutoScalingGroup) -> BTreeSet<Launch> {
    let mixed = group
        .mixed_instances_policy()
        .and_then(|policy| policy.launch_template());
    let base = group
        .launch_template()
        .or(mixed.and_then(|template| template.launch_template_specification()));
    // With overrides, the base template is in force only for those that bring none of their own.
    let overrides = mixed
        .map(|template| template.overrides())
        .unwrap_or_default();
    let of_overrides = overrides
        .iter()
        .filter_map(|entry| entry.launch_template_specification().or(base));
    let template = |template: &LaunchTemplateSpecification| Launch::Template {
        id: template.launch_template_id.clone(),
        name: template
            .launch_template_name
            .clone()
            .filter(|_| template.launch_template_id.is_none()),
        version: template.version().unwrap_or("$Default").to_owned(),
    };
    let templates = of_overrides
        .chain(base.filter(|_| overrides.is_empty()))
        .map(template);
    templates
        .chain(
            group
                .launch_configuration_name
                .clone()
                .map(Launch::Configuration),
        )
        .collect()
}

/// One for each cluster that its tags name.
fn instances_of(found: types::Instance) -> Vec<Instance> {
    let tags: Tags = found
        .tags()
        .iter()
        .filter_map(|tag| Some((tag.key()?, tag.value().unwrap_or(""))))
        .collect();
    tagged_clusters(tags.clone())
        .into_iter()
        .filter_map(|cluster| instance(&found, &tags, cluster))
        .collect()
}

fn instance(instance: &types::Instance, tags: &Tags, cluster: String) -> Option<Instance> {
    let tag = |keys: &[&str]| {
        keys.iter()
            .find_map(|key| tags.get(key))
            .map(ToString::to_string)
    };
    let owner = tag(&["aws:autoscaling:groupName"])
        .map(Owner::Group)
        .or_else(|| {
            tag(&[
                "eks:kubernetes-node-pool-name",
                "eks:kubernetes-node-class-name",
            ])
            .map(Owner::AutoMode)
        })
        .or_else(|| {
            tag(&[
                "karpenter.sh/nodepool",
                "karpenter.sh/provisioner-name",
                "karpenter.k8s.aws/ec2nodeclass",
            ])
            .map(Owner::Karpenter)
        });
    Some(Instance {
        id: instance.instance_id.clone()?,
        cluster,
        owner: owner.unwrap_or(Owner::Nobody),
        profile: instance
            .iam_instance_profile()
            .and_then(|profile| profile.arn())
            .map(ProfileName::in_arn),
        windows: instance
            .platform()
            .is_some_and(|platform| platform.as_str().eq_ignore_ascii_case("windows")),
        launched: timestamp(instance.launch_time),
    })
}
