//! Decides which roles are worth reading, and how much of each.

use std::collections::BTreeSet;

use crate::core::coverage::{Binding, ClusterView, Cni, CniAccess, Coverage, Memory};
use crate::core::model::{
    Account, Blocker, NodeClassIdentity, ProfileName, Region, RoleName, cluster_api_twin,
};
use crate::io::collect::ReadRequest;
use crate::io::collect::stacks::StackDepth;

/// The roles to read, by how much of each is needed. A role can be in several of the sets.
#[derive(Default)]
pub struct WantedRoles {
    /// Node roles, and those to be treated as such, whose permissions are judged.
    pub with_policies: BTreeSet<RoleName>,
    /// Roles of which only the role itself is needed, mostly to know whether it exists.
    pub role_only: BTreeSet<RoleName>,
    /// Roles that block a stack, for which the instance profiles that hold them are needed too.
    pub with_profiles: BTreeSet<RoleName>,
    /// The clusters' own roles, their CNI's, and the node roles on which a CNI depends. A partial
    /// policy will not do for these.
    pub of_chain: BTreeSet<RoleName>,
}

impl WantedRoles {
    /// The roles that the request and the clusters name. The account's instance profiles must have
    /// been read, since they lead from groups and instances to roles.
    pub fn new(account: &Account, request: &ReadRequest) -> Self {
        let mut wanted = Self {
            with_policies: request.more_roles.clone(),
            role_only: request.scope.roles.clone(),
            with_profiles: BTreeSet::new(),
            of_chain: BTreeSet::new(),
        };
        wanted.add_roles_of_clusters(account, request);
        for profile in &request.more_profiles {
            wanted.add_role_of_profile(account, profile);
        }
        let twins = wanted.with_policies.iter().filter_map(cluster_api_twin);
        wanted.role_only.extend(twins);
        if request.stacks == StackDepth::All {
            wanted.add_likely_node_roles(account);
        }
        wanted
    }

    /// Adds the roles that block a stack, and those that a blocked stack exports.
    pub fn add_roles_of_blocked_stacks(&mut self, account: &Account) {
        for stack in account.regions.iter().flat_map(Region::stacks) {
            if stack.blockers().is_empty() {
                continue;
            }
            let blocking = stack.blockers().iter().filter_map(Blocker::role);
            self.with_profiles.extend(blocking.cloned());
            for blocker in stack.blockers() {
                if let Blocker::HasPolicies { role, .. } = blocker {
                    self.with_policies.insert(role.clone());
                }
            }
            let exported = stack.exports.iter().map(|export| &export.role);
            self.role_only.extend(exported.cloned());
        }
    }

    fn add_roles_of_clusters(&mut self, account: &Account, request: &ReadRequest) {
        for cluster in Coverage::new(account, Memory::NONE).clusters() {
            for source in cluster.sources() {
                match source.binding {
                    Binding::Role(arn) => self.add_node_role(account, arn),
                    Binding::AbsentProfile(profile) | Binding::EmptyProfile(profile) => {
                        self.add_role_named_like(profile);
                        // The fix for the profile also gives its role what the CNI needs.
                        self.of_chain.insert(RoleName::new(profile.as_str()));
                        let by_class = cluster.role_by_class_of(source);
                        self.of_chain
                            .extend(by_class.and_then(|arn| account.own_role(arn)));
                    }
                    _ => {}
                }
            }
            self.add_mapped_roles(cluster, request);
            self.add_roles_of_chain(account, cluster);
        }
    }

    fn add_roles_of_chain(&mut self, account: &Account, cluster: &ClusterView) {
        let Some(chain) = cluster
            .unrecorded()
            .eks()
            .and_then(|eks| eks.chain.as_ref())
        else {
            return;
        };
        // These are read even while the CNI has no nodes, or another role overrides them, since a
        // what-if can change either.
        let named = chain.role_arns().filter_map(|arn| account.own_role(arn));
        self.of_chain.extend(named);
        // A what-if can give these a pool.
        for class in chain.idle_node_classes() {
            match &class.identity {
                NodeClassIdentity::Role(arn) => self.add_node_role(account, arn),
                NodeClassIdentity::Profile(name) => self.add_role_of_profile(account, name),
            }
        }

        let Cni::Runs(cni_roles) = cluster.cni() else {
            return;
        };
        for cni in cni_roles {
            if matches!(cni.access, CniAccess::Irsa { .. }) {
                continue;
            }
            for source in cni.sources {
                if let Binding::Role(arn) = source.binding {
                    self.of_chain.extend(account.own_role(arn));
                }
            }
        }
    }

    /// Of a role that only a row names, it matters only that it exists, and a record may vouch for
    /// that. An access entry is also compared with its role's age.
    fn add_mapped_roles(&mut self, cluster: &ClusterView, request: &ReadRequest) {
        let record = request.trusted.cluster(cluster.id());
        for role in cluster.mapped_roles() {
            let is_vouched_for = record.is_some_and(|record| record.vouches_for(&role));
            if !is_vouched_for || request.roles_of_findings.contains(&role) {
                self.role_only.insert(role);
            }
        }
        let account = cluster.unrecorded().account;
        let principals = cluster.entry_principals().into_iter();
        self.role_only
            .extend(principals.filter_map(|arn| account.own_role(arn)));
    }

    fn add_role_of_profile(&mut self, account: &Account, name: &ProfileName) {
        if let Some(profile) = account.iam.found_profile(name)
            && let Some(arn) = &profile.role_arn
        {
            self.add_node_role(account, arn);
        } else {
            self.add_role_named_like(name);
        }
    }

    /// A role of another account cannot be read, so it is left out.
    fn add_node_role(&mut self, account: &Account, arn: &str) {
        if let Some(name) = account.own_role(arn) {
            self.with_policies.insert(name);
        }
    }

    /// The fix for an absent or empty profile looks for a role of the same name.
    fn add_role_named_like(&mut self, profile: &ProfileName) {
        self.role_only.insert(RoleName::new(profile.as_str()));
    }

    /// Adds the roles that seem to be made for nodes, whether or not any node uses them yet.
    fn add_likely_node_roles(&mut self, account: &Account) {
        for role in account.iam.found_roles() {
            if role.looks_like_node_role() {
                self.with_policies.insert(role.name.clone());
            }
        }
    }
}
