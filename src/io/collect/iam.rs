//! Roles, instance profiles and policies: in bulk for a whole account, and singly for what is still missing.

use std::collections::BTreeSet;

use aws_sdk_iam::operation::get_account_authorization_details::GetAccountAuthorizationDetailsOutput;
use aws_sdk_iam::types::{self, EntityType};
use futures::join;

use super::timestamp;
use crate::core::concurrent::each;
use crate::core::model::{
    Account, Call, Failure, FailureKind, Grants, Iam, InstanceProfile, KARPENTER_PATH,
    PolicyDocument, ProfileName, Read, Region, Role, RoleName, is_iam_name, tagged_cluster,
};
use crate::io::aws::Session;

const AT_ONCE: usize = 6;

pub struct Reader<'a>(pub &'a Session);

/// Role names, by how much of each is needed.
pub(super) struct Wanted {
    /// With their policies.
    pub whole: BTreeSet<RoleName>,
    pub bare: BTreeSet<RoleName>,
    /// With the instance profiles that hold them.
    pub blocking: BTreeSet<RoleName>,
}

impl Reader<'_> {
    /// AWS's own policies are left out: they come with every old version, and few matter.
    pub async fn everything(&self) -> Iam {
        let mut iam = Iam::default();
        let request = self
            .0
            .iam()
            .get_account_authorization_details()
            .filter(EntityType::Role)
            .filter(EntityType::LocalManagedPolicy);
        let take = |page| {
            absorb(&mut iam, page);
            true
        };
        let pages = request.max_items(1000).into_paginator().send();
        let failure = self
            .0
            .iam_gate
            .pages(Call::GetAccountAuthorizationDetails, pages, take)
            .await
            .err();
        Iam {
            complete: failure.is_none(),
            listing_failure: failure,
            ..iam
        }
    }

    /// Reads the profiles that groups and instances name, and Karpenter's.
    pub(super) async fn profiles(&self, account: &mut Account, more: &BTreeSet<ProfileName>) {
        let Account { iam, regions, .. } = account;
        if regions
            .iter()
            .any(|region| region.clusters().next().is_some())
        {
            let pages = self
                .0
                .iam()
                .list_instance_profiles()
                .path_prefix(KARPENTER_PATH)
                .max_items(1000)
                .into_paginator()
                .send();
            match self
                .0
                .iam_gate
                .list(Call::ListInstanceProfiles, pages, |page| {
                    page.instance_profiles
                })
                .await
            {
                Ok(profiles) => profiles.iter().for_each(|found| keep_profile(iam, found)),
                Err(failure) => iam.karpenter_failure = Some(failure),
            }
        }
        // The bulk listing has only profiles that hold a role.
        let missing: BTreeSet<&ProfileName> = regions
            .iter()
            .flat_map(Region::profiles)
            .chain(more)
            .filter(|name| iam.profile(name).is_none())
            .collect();
        for (name, read) in each(missing, AT_ONCE, async |name| {
            (name, self.profile(name).await)
        })
        .await
        {
            iam.set_profile(name, read.map(|(profile, _)| profile).into());
        }
    }

    /// The profile, and the cluster that its tags name.
    pub async fn profile(&self, name: &str) -> Result<(InstanceProfile, Option<String>), Failure> {
        const CALL: Call = Call::GetInstanceProfile;
        let found = self
            .0
            .iam_gate
            .call(CALL, || {
                self.0
                    .iam()
                    .get_instance_profile()
                    .instance_profile_name(name)
                    .send()
            })
            .await?;
        let found = found
            .instance_profile
            .ok_or_else(|| Failure::new(CALL, FailureKind::Other, "the answer is empty"))?;
        Ok((profile(&found), cluster_in(found.tags())))
    }

    pub(super) async fn roles(
        &self,
        iam: &mut Iam,
        wanted: &Wanted,
        more_policies: &BTreeSet<String>,
    ) {
        // A node role that the bulk listing lacks may have been made since, so it is asked for by name.
        let unlisted = wanted
            .whole
            .iter()
            .filter(|name| iam.found_role(name).is_none());
        let unknown = wanted
            .bare
            .iter()
            .chain(&wanted.blocking)
            .filter(|name| iam.role(name).is_none());
        let mut seen = BTreeSet::new();
        let names: Vec<&RoleName> = unlisted
            .chain(unknown)
            .filter(|name| is_iam_name(name) && seen.insert(*name))
            .collect();
        for (name, read) in each(names, AT_ONCE, async |name| (name, self.role(name).await)).await {
            iam.set_role(name, read.into());
        }

        let ungranted: Vec<&RoleName> = wanted
            .whole
            .iter()
            .filter(|name| {
                iam.found_role(name)
                    .is_some_and(|role| role.grants.is_none())
            })
            .collect();
        for (name, grants) in each(ungranted, AT_ONCE, async |name| {
            (name, self.grants(name).await)
        })
        .await
        {
            match (Read::from(grants), iam.role_mut(name)) {
                (Read::Absent, _) => iam.set_role(name, Read::Absent),
                (grants, Some(role)) => role.grants = Some(grants),
                _ => {}
            }
        }

        let held: Vec<&RoleName> = wanted
            .blocking
            .iter()
            .filter(|name| !iam.complete && iam.found_role(name).is_some())
            .collect();
        for name in held {
            let pages = self
                .0
                .iam()
                .list_instance_profiles_for_role()
                .role_name(name.as_str())
                .into_paginator()
                .send();
            match self
                .0
                .iam_gate
                .list(Call::ListInstanceProfilesForRole, pages, |page| {
                    page.instance_profiles
                })
                .await
            {
                Ok(profiles) => profiles.iter().for_each(|found| keep_profile(iam, found)),
                Err(failure) => iam
                    .role_mut(name)
                    .into_iter()
                    .for_each(|role| role.profiles_failure = Some(failure.clone())),
            }
        }

        let of_roles = wanted
            .whole
            .iter()
            .filter_map(|name| iam.found_role(name))
            .flat_map(Role::policy_arns);
        let arns: BTreeSet<String> = of_roles
            .chain(more_policies)
            .filter(|arn| !iam.policies.contains_key(*arn))
            .cloned()
            .collect();
        iam.policies.extend(
            each(arns, AT_ONCE, async |arn| {
                (arn.clone(), self.policy(&arn).await.into())
            })
            .await,
        );
    }

    async fn role(&self, name: &str) -> Result<Role, Failure> {
        const CALL: Call = Call::GetRole;
        let role = self
            .0
            .iam_gate
            .call(CALL, || self.0.iam().get_role().role_name(name).send())
            .await?
            .role;
        let role =
            role.ok_or_else(|| Failure::new(CALL, FailureKind::Other, "the answer is empty"))?;
        Ok(Role {
            created: timestamp(Some(role.create_date)),
            trust: PolicyDocument::parse(role.assume_role_policy_document().unwrap_or_default()),
            cluster: cluster_in(role.tags()),
            boundary: role
                .permissions_boundary
                .and_then(|boundary| boundary.permissions_boundary_arn),
            ..Role::new(RoleName::new(role.role_name), role.arn)
        })
    }

    async fn grants(&self, role: &str) -> Result<Grants, Failure> {
        let (client, gate) = (self.0.iam(), &self.0.iam_gate);
        let attached = client
            .list_attached_role_policies()
            .role_name(role)
            .into_paginator()
            .send();
        let attached = gate.list(Call::ListAttachedRolePolicies, attached, |page| {
            page.attached_policies.unwrap_or_default()
        });
        let names = client
            .list_role_policies()
            .role_name(role)
            .into_paginator()
            .send();
        let (attached, names) = join!(
            attached,
            gate.list(Call::ListRolePolicies, names, |page| page.policy_names)
        );
        let mut grants = Grants {
            attached: attached?
                .into_iter()
                .filter_map(|policy| policy.policy_arn)
                .collect(),
            ..Grants::default()
        };
        for name in names? {
            match gate
                .call(Call::GetRolePolicy, || {
                    client
                        .get_role_policy()
                        .role_name(role)
                        .policy_name(&name)
                        .send()
                })
                .await
            {
                Ok(policy) => drop(
                    grants
                        .inline
                        .insert(name, PolicyDocument::parse(&policy.policy_document)),
                ),
                Err(failure) if failure.kind == FailureKind::NotFound => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(grants)
    }

    async fn policy(&self, arn: &str) -> Result<PolicyDocument, Failure> {
        let (client, gate) = (self.0.iam(), &self.0.iam_gate);
        let policy = gate
            .call(Call::GetPolicy, || {
                client.get_policy().policy_arn(arn).send()
            })
            .await?
            .policy;
        let request = client
            .get_policy_version()
            .policy_arn(arn)
            .set_version_id(policy.and_then(|policy| policy.default_version_id));
        let version = gate
            .call(Call::GetPolicyVersion, || request.send())
            .await?
            .policy_version;
        Ok(PolicyDocument::parse(
            &version
                .and_then(|version| version.document)
                .unwrap_or_default(),
        ))
    }
}

fn cluster_in(tags: &[types::Tag]) -> Option<String> {
    tagged_cluster(tags.iter().map(|tag| (tag.key(), tag.value())))
}

fn profile(found: &types::InstanceProfile) -> InstanceProfile {
    let role_arn = found.roles.first().map(|role| role.arn.clone());
    InstanceProfile {
        name: ProfileName::new(&found.instance_profile_name),
        path: found.path.clone(),
        role_arn,
    }
}

fn keep_profile(iam: &mut Iam, found: &types::InstanceProfile) {
    iam.set_profile(
        &ProfileName::new(&found.instance_profile_name),
        Read::Found(profile(found)),
    );
}

fn absorb(iam: &mut Iam, page: GetAccountAuthorizationDetailsOutput) {
    for policy in page.policies() {
        let version = policy
            .policy_version_list()
            .iter()
            .find(|version| version.is_default_version);
        if let Some((arn, document)) = policy
            .arn()
            .zip(version.and_then(|version| version.document()))
        {
            iam.policies
                .insert(arn.to_owned(), Read::Found(PolicyDocument::parse(document)));
        }
    }
    for detail in page.role_detail_list.unwrap_or_default() {
        let (Some(name), Some(arn)) = (detail.role_name(), detail.arn()) else {
            continue;
        };
        for found in detail.instance_profile_list() {
            iam.set_profile(
                &ProfileName::new(&found.instance_profile_name),
                Read::Found(InstanceProfile {
                    role_arn: Some(arn.to_owned()),
                    ..profile(found)
                }),
            );
        }
        let trust = PolicyDocument::parse(detail.assume_role_policy_document().unwrap_or_default());
        let inline = detail.role_policy_list().iter().filter_map(|p| {
            Some((
                p.policy_name()?.to_owned(),
                PolicyDocument::parse(p.policy_document()?),
            ))
        });
        let attached = detail
            .attached_managed_policies()
            .iter()
            .filter_map(|policy| policy.policy_arn.clone());
        let mut role = Role {
            created: timestamp(detail.create_date),
            trust,
            cluster: cluster_in(detail.tags()),
            boundary: detail
                .permissions_boundary()
                .and_then(|boundary| boundary.permissions_boundary_arn.clone()),
            ..Role::new(RoleName::new(name), arn.to_owned())
        };
        // Most roles can be no node's. If one turns out to be, its policies are read singly.
        if role.could_run_nodes() || !detail.instance_profile_list().is_empty() {
            role.grants = Some(Read::Found(Grants {
                attached: attached.collect(),
                inline: inline.collect(),
            }));
        }
        iam.set_role(&RoleName::new(name), Read::Found(role));
    }
}
