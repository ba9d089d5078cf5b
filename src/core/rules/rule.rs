//! What a rule is made of.

use super::Fault;
use crate::core::aws_auth::AwsAuth;
use crate::core::coverage::{ClusterView, Coverage, Purpose};
use crate::core::finding::{Finding, Resolution, RuleId};
use crate::core::model::{PolicyDocument, RoleName};
use crate::core::naming::Naming;

pub struct Rule {
    pub id: RuleId,
    pub explanation: Explanation,
    pub check: Check,
    pub behaviour: Behaviour,
}

/// What `explain` and `docs/rules.md` say of a rule.
pub struct Explanation {
    /// Which severity it gives, and when.
    pub severity: &'static str,
    pub detects: &'static str,
    /// What happens to the cluster. The text report prints this under each finding.
    pub breaks: &'static str,
    /// One way in which the fault really comes about.
    pub example: &'static str,
    pub repair: &'static str,
    /// What it cannot see, and so does not vouch for.
    pub blind_spots: &'static str,
}

/// A rule's logic, by what it is given to look at.
#[derive(Clone, Copy)]
pub enum Check {
    /// Runs once for each cluster, even one that is not in EKS and is known only from tags. Its
    /// faults are that cluster's.
    Cluster(fn(&ClusterView) -> Vec<Fault>),
    /// Like `Cluster`, for a fault of which a part shows in aws-auth alone. `manifest` finds that
    /// part, and runs only on the manifests given to `check`.
    ClusterOrManifest {
        cluster: fn(&ClusterView) -> Vec<Fault>,
        manifest: fn(&AwsAuth) -> Vec<Fault>,
    },
    /// Runs on each cluster's aws-auth, and without a cluster on each manifest given to `check`.
    AwsAuth(fn(&AwsAuth, Option<&ClusterView>) -> Vec<Fault>),
    /// Runs once for the account. Its faults have no region or cluster unless it gives them one.
    Account(fn(&Coverage) -> Vec<Fault>),
    /// Like `Account`, with the configuration's naming patterns.
    Naming(fn(&Coverage, &[Naming]) -> Vec<Fault>),
    /// Like `Account`, but it reports what could not be read. Such findings are no faults of a
    /// cluster, and have their own exit code.
    FailedReads(fn(&Coverage) -> Vec<Fault>),
    /// Runs on an event, because no snapshot shows a role that was never made.
    RefusedRole(fn(&RefusedRole) -> Option<Fault>),
}

/// A `CreateRole` request that IAM answered with a validation error.
#[derive(Debug, Clone, PartialEq)]
pub struct RefusedRole {
    pub name: RoleName,
    pub trust: PolicyDocument,
}

/// How a rule's findings behave over time, and beside the findings of other rules.
///
/// Most rules take [`Behaviour::USUAL`] as it is.
pub struct Behaviour {
    /// The monitor announces it on the first look, without waiting for a second to agree.
    pub is_announced_at_once: bool,
    /// It reports something that happened. It never resolves, and expires in silence.
    pub is_announced_only_once: bool,
    /// The rule also judges nodes that belong to no EKS cluster, such as those of kOps. If this is
    /// false, deleting the EKS cluster ends the finding even if its nodes stay.
    pub outlives_eks: bool,
    /// It says why a role's nodes cannot join. A fault can turn from one such reason into another.
    pub keeps_nodes_out: bool,
    /// It says that the cluster's administrators cannot get in.
    pub keeps_people_out: bool,
    /// It says why a link of a node's chain is broken, so `why` prints it with its fix.
    pub breaks_a_link: bool,
    /// It repeats AWS's own report of a fault of identity. While it stands, `why` does not rule
    /// identity out, even if every link holds.
    pub is_reported_by_aws: bool,
    /// It judges the identity that a role has, so it is moot once nothing maps the role.
    pub judges_an_identity: bool,
    /// It says that nodes have lost their role. A what-if then advises moving those nodes first.
    pub loses_the_role: bool,
    /// It says that a node role's trust or permissions keep its nodes from working.
    pub faults_the_roles_policies: bool,
    /// It covers all that is wrong with a role of this purpose. A what-if then compares the role's
    /// flaws one by one, and its steps say how to keep such a role.
    pub judges_role_of: Option<Purpose>,
    /// It warns of what deleting a managed node group would break. A what-if of that deletion
    /// gives its fix as the first step.
    pub warns_of_group_deletion: bool,
    /// While it is open, each sweep names its role in the scope, as the event that opened it did.
    pub keeps_its_role_in_scope: bool,
    /// Its summary says which roles run nodes, so the monitor announces it again if that changes.
    pub says_what_is_in_use: bool,
    /// It repeats AWS's report of an attempt that has failed. No planned change can have caused
    /// that, so a what-if leaves it out.
    pub repeats_a_past_failure: bool,
    /// What it means when the rule stops reporting it and nothing else explains that.
    pub ends_as: Resolution,
    /// Whether a new finding of this rule takes the place of an old one in the same cluster or
    /// region that is no longer seen. The old one then ends as superseded, and not as fixed.
    pub supersedes: fn(new: &Finding, old: &Finding) -> bool,
    /// Whether an open finding now knows a better fix, so that the monitor announces it again.
    pub has_better_fix: fn(new: &Finding, old: &Finding) -> bool,
    /// Whether a finding of this rule is a consequence of another. An alert lists it under that.
    pub follows_from: fn(effect: &Finding, cause: &Finding) -> bool,
}

impl Behaviour {
    pub const USUAL: Self = Self {
        is_announced_at_once: false,
        is_announced_only_once: false,
        outlives_eks: false,
        keeps_nodes_out: false,
        keeps_people_out: false,
        breaks_a_link: false,
        is_reported_by_aws: false,
        judges_an_identity: false,
        loses_the_role: false,
        faults_the_roles_policies: false,
        judges_role_of: None,
        warns_of_group_deletion: false,
        keeps_its_role_in_scope: false,
        says_what_is_in_use: false,
        repeats_a_past_failure: false,
        ends_as: Resolution::Fixed,
        supersedes: never,
        has_better_fix: never,
        follows_from: never,
    };
}

fn never(_: &Finding, _: &Finding) -> bool {
    false
}

/// A [`Behaviour::supersedes`] for rules that keep nodes out: the nodes are still out, for a new
/// reason.
pub(super) fn keeps_the_same_nodes_out(new: &Finding, old: &Finding) -> bool {
    super::behaviour_of(old).keeps_nodes_out && new.shares_nodes_with(old)
}

/// A [`Behaviour::has_better_fix`] for rules on a role that can be deleted. IAM deletes only one
/// that is out of its profiles and has no policies, so the finding opens first, with a fix that
/// then fails.
pub(super) fn must_now_create_the_role(new: &Finding, old: &Finding) -> bool {
    new.fix.commands.creates_a_role() && !old.fix.commands.creates_a_role()
}
