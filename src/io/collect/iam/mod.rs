//! Reads roles, instance profiles, policies and OIDC providers.
//!
//! A whole account is listed in bulk. Whatever is wanted and still missing after that is read by
//! name. This file makes the calls, `wanted` picks the roles, and `by_name` finds what is missing.
//! Last, `chain` adds what the rules on the cluster's role and the CNI's need.

pub(super) mod by_name;
pub(super) mod chain;
mod convert;
mod wanted;

use std::collections::BTreeSet;

use aws_sdk_iam::Client;
use aws_sdk_iam::types::EntityType;
use futures::join;
pub(super) use wanted::WantedRoles;

use super::fields::required;
use crate::core::model::{
    Call, Failure, FailureKind, Grants, IDENTITY_CENTER_PATH, Iam, InstanceProfile, KARPENTER_PATH,
    OidcProvider, PolicyDocument, Role, RoleName,
};
use crate::io::aws::{Gate, Session};

/// The most items that IAM puts on a page.
const PAGE_SIZE: i32 = 1000;

/// Adds these roles to what has been read, without their policies, unless they are known already.
pub async fn look_up(session: &Session, iam: &mut Iam, roles: BTreeSet<RoleName>) {
    let reader = Reader(session);
    let mut unknown = roles;
    unknown.retain(|name| iam.role(name).is_none());
    let wanted = WantedRoles {
        role_only: unknown,
        ..WantedRoles::default()
    };
    by_name::read_roles(&reader, iam, &wanted).await;
    by_name::read_successors(&reader, iam, &wanted).await;
    // The look did not need these, so a failure to read one must make no finding.
    for name in &wanted.role_only {
        if iam.role(name).is_some_and(|role| role.failure().is_some()) {
            iam.roles.remove(name);
        }
    }
}

/// Makes the calls to one account's IAM.
pub struct Reader<'a>(pub &'a Session);

impl Reader<'_> {
    fn client(&self) -> &Client {
        self.0.iam()
    }

    fn gate(&self) -> &Gate {
        &self.0.iam_gate
    }

    /// The bulk listing: every role, the profiles that hold one, and the account's own policies.
    /// If a page fails, the result has the pages before it and is marked as incomplete.
    ///
    /// AWS's managed policies are left out, since they come with every old version and few matter.
    pub async fn everything(&self) -> Iam {
        let pages = self
            .client()
            .get_account_authorization_details()
            .filter(EntityType::Role)
            .filter(EntityType::LocalManagedPolicy)
            .max_items(PAGE_SIZE)
            .into_paginator()
            .send();
        let mut iam = Iam::default();
        let outcome = self
            .gate()
            .each_page(Call::GetAccountAuthorizationDetails, pages, |page| {
                convert::add_bulk_page(&mut iam, page);
            })
            .await;
        iam.complete = outcome.is_ok();
        iam.listing_failure = outcome.err();
        iam
    }

    /// The profile, and the cluster that its tags name.
    pub async fn profile(&self, name: &str) -> Result<(InstanceProfile, Option<String>), Failure> {
        let response = self
            .gate()
            .call(Call::GetInstanceProfile, || {
                self.client()
                    .get_instance_profile()
                    .instance_profile_name(name)
                    .send()
            })
            .await?;
        let found = required(response.instance_profile, Call::GetInstanceProfile)?;
        Ok((convert::profile(&found), convert::cluster_in(found.tags())))
    }

    /// The profiles that Karpenter has made, for any cluster.
    async fn karpenter_profiles(&self) -> Result<Vec<InstanceProfile>, Failure> {
        let pages = self
            .client()
            .list_instance_profiles()
            .path_prefix(KARPENTER_PATH)
            .max_items(PAGE_SIZE)
            .into_paginator()
            .send();
        self.gate()
            .list(Call::ListInstanceProfiles, pages, |page| {
                convert::profiles(page.instance_profiles())
            })
            .await
    }

    /// The roles of IAM Identity Center, without their tags, boundaries and grants.
    async fn identity_center_roles(&self) -> Result<Vec<Role>, Failure> {
        let pages = self
            .client()
            .list_roles()
            .path_prefix(IDENTITY_CENTER_PATH)
            .max_items(PAGE_SIZE)
            .into_paginator()
            .send();
        self.gate()
            .list(Call::ListRoles, pages, |page| {
                page.roles.into_iter().map(convert::role)
            })
            .await
    }

    async fn profiles_holding(&self, role: &RoleName) -> Result<Vec<InstanceProfile>, Failure> {
        let pages = self
            .client()
            .list_instance_profiles_for_role()
            .role_name(role.as_str())
            .into_paginator()
            .send();
        self.gate()
            .list(Call::ListInstanceProfilesForRole, pages, |page| {
                convert::profiles(page.instance_profiles())
            })
            .await
    }

    /// The role without its grants.
    async fn role(&self, name: &RoleName) -> Result<Role, Failure> {
        let response = self
            .gate()
            .call(Call::GetRole, || {
                self.client().get_role().role_name(name.as_str()).send()
            })
            .await?;
        let found = required(response.role, Call::GetRole)?;
        Ok(convert::role(found))
    }

    async fn grants(&self, role: &RoleName) -> Result<Grants, Failure> {
        let (attached, inline_names) = join!(
            self.attached_policy_arns(role),
            self.inline_policy_names(role)
        );
        let mut grants = Grants {
            attached: attached?,
            ..Grants::default()
        };
        for name in inline_names? {
            match self.inline_policy(role, &name).await {
                Ok(document) => {
                    grants.inline.insert(name, document);
                }
                // The policy has been deleted since it was listed.
                Err(failure) if failure.kind == FailureKind::NotFound => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(grants)
    }

    async fn attached_policy_arns(&self, role: &RoleName) -> Result<Vec<String>, Failure> {
        let pages = self
            .client()
            .list_attached_role_policies()
            .role_name(role.as_str())
            .into_paginator()
            .send();
        self.gate()
            .list(Call::ListAttachedRolePolicies, pages, |page| {
                let policies = page.attached_policies.unwrap_or_default();
                policies.into_iter().filter_map(|policy| policy.policy_arn)
            })
            .await
    }

    async fn inline_policy_names(&self, role: &RoleName) -> Result<Vec<String>, Failure> {
        let pages = self
            .client()
            .list_role_policies()
            .role_name(role.as_str())
            .into_paginator()
            .send();
        self.gate()
            .list(Call::ListRolePolicies, pages, |page| page.policy_names)
            .await
    }

    async fn inline_policy(&self, role: &RoleName, name: &str) -> Result<PolicyDocument, Failure> {
        let response = self
            .gate()
            .call(Call::GetRolePolicy, || {
                self.client()
                    .get_role_policy()
                    .role_name(role.as_str())
                    .policy_name(name)
                    .send()
            })
            .await?;
        Ok(PolicyDocument::parse(&response.policy_document))
    }

    /// The version of the managed policy that is in force.
    async fn managed_policy(&self, arn: &str) -> Result<PolicyDocument, Failure> {
        let version_id = self.default_version_id(arn).await?;
        let response = self
            .gate()
            .call(Call::GetPolicyVersion, || {
                self.client()
                    .get_policy_version()
                    .policy_arn(arn)
                    .set_version_id(version_id)
                    .send()
            })
            .await?;
        let document = response.policy_version.and_then(|version| version.document);
        Ok(PolicyDocument::parse(&document.unwrap_or_default()))
    }

    async fn default_version_id(&self, arn: &str) -> Result<Option<String>, Failure> {
        let response = self
            .gate()
            .call(Call::GetPolicy, || {
                self.client().get_policy().policy_arn(arn).send()
            })
            .await?;
        Ok(response.policy.and_then(|policy| policy.default_version_id))
    }

    async fn oidc_provider(&self, arn: &str) -> Result<OidcProvider, Failure> {
        let response = self
            .gate()
            .call(Call::GetOpenIdConnectProvider, || {
                self.client()
                    .get_open_id_connect_provider()
                    .open_id_connect_provider_arn(arn)
                    .send()
            })
            .await?;
        Ok(OidcProvider {
            audiences: response.client_id_list.unwrap_or_default(),
        })
    }
}
