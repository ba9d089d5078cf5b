//! What one look teaches the monitor of who gets into a cluster, and of the cluster's roles.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::known::{self, Known};
use super::known_roles::{Patience, present_roles};
use super::versions::AFTERMATH;
use super::{Harm, KnownAccess, KnownRole, RoleId};
use crate::core::audit::AccountAudit;
use crate::core::aws_auth::{FoldedArn, MASTERS_GROUP, Mapping};
use crate::core::coverage::{ClusterView, Principal, PrincipalKind, Standing};
use crate::core::finding::Finding;
use crate::core::ledger::trim::count_that_fit;
use crate::core::model::{AuthMode, RoleDefinition, RoleName, without_path};
use crate::core::rules;

// Together these keep the item below DynamoDB's limit of 400 KB.
const MOST_ADMINISTRATOR_BYTES: usize = 140_000;
const MOST_BYTES_OF_OTHER_LISTS: usize = 70_000;
/// A row can hold a username or groups of any length.
const MOST_BYTES_OF_A_PRINCIPAL: usize = 5000;

/// One look at one cluster.
#[derive(Clone, Copy)]
struct Lesson<'l, 'a> {
    audit: &'l AccountAudit<'a>,
    cluster: &'l ClusterView<'a>,
    read_at: Timestamp,
}

impl KnownAccess {
    /// Takes in a look that began at `started`. Gives the definitions of roles that it had not
    /// named before, which must be stored before it is.
    pub fn learn_from(
        &mut self,
        audit: &AccountAudit,
        cluster: &ClusterView,
        started: Timestamp,
        follows_an_event: bool,
    ) -> Vec<(RoleId, RoleDefinition)> {
        if started < self.looked {
            return Vec::new();
        }
        let before = self.clone();
        let lesson = Lesson {
            audit,
            cluster,
            read_at: audit.coverage.read_at().unwrap_or(started),
        };
        self.learn_people(lesson);
        self.learn_nodes(lesson);
        let mut definitions = self.learn_roles(lesson, follows_an_event);
        let is_new = |id: &RoleId| !before.names(id) && self.names(id);
        definitions.retain(|(id, _)| is_new(id));
        if *self != before {
            self.revision += 1;
            self.looked = started;
        }
        definitions
    }

    fn learn_people(&mut self, lesson: Lesson) {
        let Lesson {
            cluster, read_at, ..
        } = lesson;
        let access = cluster.access();
        if !access.is_complete() {
            return;
        }
        let is_switching = cluster
            .unrecorded()
            .eks()
            .is_some_and(|eks| eks.is_updating());
        self.creator_is_unlisted = cluster.mode() == Some(AuthMode::ConfigMap)
            || (self.creator_is_unlisted && is_switching);

        let present = to_store(cluster, access.administrators(), &self.administrators);
        let has_none = present.is_empty();
        known::update(
            &mut self.administrators,
            present,
            Principal::id,
            |_| false,
            read_at,
        );
        let last = self.last_administrators().count();
        let mut earlier = self.administrators.split_off(last);
        earlier.retain(|each| !each.has_expired(read_at));
        self.administrators.append(&mut earlier);
        // A list that was cut stays so while it is all that is known of the lost administrators.
        let was_cut = !self.lists_administrators && has_none && !self.administrators.is_empty();
        let length = self.administrators.len();
        cap(&mut self.administrators, MOST_ADMINISTRATOR_BYTES);
        self.lists_administrators = !was_cut && self.administrators.len() == length;

        let others = access.principals().filter(|each| {
            each.has_entry()
                && each.may_get_in()
                && each.kind != PrincipalKind::Node
                && !each.is_administrator()
        });
        let present = to_store(cluster, others, &self.entries);
        known::update(
            &mut self.entries,
            present,
            Principal::id,
            |_| false,
            read_at,
        );
        self.entries.retain(|each| !each.has_expired(read_at));
        cap(&mut self.entries, MOST_BYTES_OF_OTHER_LISTS);
    }

    fn learn_nodes(&mut self, lesson: Lesson) {
        let Lesson {
            cluster, read_at, ..
        } = lesson;
        let refused = roles_with_faulty_identity(lesson.findings());
        let hides_sources = lesson.may_miss_sources();
        let earlier: BTreeSet<FoldedArn> = self.nodes.iter().map(|each| each.was.id()).collect();
        let working = cluster.access().principals().filter(|each| {
            // With its nodes unseen, a damaged row would pass for a good one.
            let may_be_damaged = hides_sources && earlier.contains(&each.id());
            each.kind == PrincipalKind::Node
                && each.standing == Standing::GetsIn
                && !refused.contains(&RoleName::in_arn(&each.arn))
                && !may_be_damaged
        });
        let present = to_store(cluster, working, &self.nodes);
        let may_be_hidden = |node: &Principal| hides_sources || cluster.is_in_doubt_of(&node.arn);
        known::update(
            &mut self.nodes,
            present,
            Principal::id,
            may_be_hidden,
            read_at,
        );
        if !lesson.has_broken_chain() {
            self.nodes.retain(|each| !each.has_expired(read_at));
        }
        cap(&mut self.nodes, MOST_BYTES_OF_OTHER_LISTS);
    }

    fn learn_roles(
        &mut self,
        lesson: Lesson,
        follows_an_event: bool,
    ) -> Vec<(RoleId, RoleDefinition)> {
        let Lesson {
            audit,
            cluster,
            read_at,
        } = lesson;
        let gaps = audit.coverage.gaps();
        let has_gap = gaps.iter().any(|gap| gap.spans_cluster(cluster.id()));
        let is_broken = lesson.has_broken_chain();
        let patience = Patience {
            keeps_old_profiles: has_gap || is_broken,
            keeps_old_policies: follows_an_event,
        };
        let mut present = Vec::new();
        let mut definitions = Vec::new();
        for (role, definition) in present_roles(audit, cluster, &self.roles, patience) {
            definitions.extend(role.id().zip(definition));
            present.push(role);
        }
        known::update(
            &mut self.roles,
            present,
            KnownRole::name,
            |_| has_gap,
            read_at,
        );
        if !is_broken {
            self.roles.retain(|each| !each.has_expired(read_at));
        }
        cap(&mut self.roles, MOST_BYTES_OF_OTHER_LISTS);
        definitions
    }

    /// Whether the look's aws-auth keeps anyone out who must get in. Ask once it has been learnt.
    pub fn harm(&self, audit: &AccountAudit, cluster: &ClusterView, read_at: Timestamp) -> Harm {
        let lesson = Lesson {
            audit,
            cluster,
            read_at,
        };
        // Whoever suppresses a finding has accepted it.
        let refused = roles_with_faulty_identity(lesson.active_findings());
        let hides_sources = lesson.may_miss_sources();
        let nodes = self.nodes.iter().filter(|each| {
            let may_be_out = hides_sources || cluster.is_in_doubt_of(&each.was.arn);
            (may_be_out || refused.contains(&RoleName::in_arn(&each.was.arn)))
                && present_row(cluster, &each.was)
                    .is_none_or(|row| !row.same_identity(&each.was.as_row()))
        });
        let lacks_administrators = !cluster.has_administrator() && !self.does_without_them(lesson);
        let administrators = self.last_administrators().filter(|each| {
            lacks_administrators
                && present_row(cluster, &each.was).is_none_or(|row| !row.has_group(MASTERS_GROUP))
        });
        let harmed = nodes
            .chain(administrators)
            .filter(|each| !each.was.has_entry());
        Harm::at(harmed.map(|each| each.lost.unwrap_or(read_at)))
    }

    /// Whether the cluster is meant to list no administrator: that finding is suppressed, or custom
    /// groups have served for a day.
    fn does_without_them(&self, lesson: Lesson) -> bool {
        let suppressed = lesson.audit.findings.suppressed.iter();
        let is_accepted = suppressed.map(|each| &each.finding).any(|finding| {
            lesson.is_here(finding) && rules::behaviour_of(finding).keeps_people_out
        });
        let lost = self.last_administrators().find_map(|each| each.lost);
        let has_lasted = lost.is_some_and(|lost| lost + AFTERMATH < lesson.read_at);
        let mut people = lesson.cluster.access().principals();
        is_accepted || (has_lasted && people.any(Principal::has_custom_rights))
    }
}

impl<'l> Lesson<'l, '_> {
    fn is_here(self, finding: &Finding) -> bool {
        finding.cluster_id() == Some(self.cluster.id())
    }

    fn findings(self) -> impl Iterator<Item = &'l Finding> {
        let all = self.audit.findings.all();
        all.filter(move |finding| self.is_here(finding))
    }

    fn active_findings(self) -> impl Iterator<Item = &'l Finding> {
        let active = self.audit.findings.active.iter();
        active.filter(move |finding| self.is_here(finding))
    }

    /// Whether a finding may yet need what has been lost.
    fn has_broken_chain(self) -> bool {
        self.findings().any(|finding| {
            let behaviour = rules::behaviour_of(finding);
            behaviour.keeps_nodes_out || behaviour.judges_role_of.is_some()
        })
    }

    fn may_miss_sources(self) -> bool {
        self.audit.coverage.gaps().iter().any(|gap| {
            gap.hides_sources() && gap.hides_a_verdict && gap.spans_cluster(self.cluster.id())
        })
    }
}

/// The node roles that nothing maps, or that are mapped as something else.
fn roles_with_faulty_identity<'f>(
    findings: impl Iterator<Item = &'f Finding>,
) -> BTreeSet<&'f RoleName> {
    let faults = findings.filter(|finding| {
        let behaviour = rules::behaviour_of(finding);
        let is_of_mapping = !behaviour.loses_the_role && !behaviour.repeats_a_past_failure;
        behaviour.keeps_nodes_out && is_of_mapping
    });
    faults.filter_map(|finding| finding.role.as_ref()).collect()
}

fn present_row<'c>(cluster: &'c ClusterView, principal: &Principal) -> Option<&'c Mapping> {
    let found = cluster.aws_auth()?.winner(&without_path(&principal.arn))?;
    Some(&found.row.mapping)
}

/// The principals in the form in which they are stored. A look does not read every role, so one
/// that it has not read keeps the path that was known.
fn to_store<'p>(
    cluster: &ClusterView,
    present: impl Iterator<Item = &'p Principal>,
    earlier: &[Known<Principal>],
) -> Vec<Principal> {
    let earlier: BTreeMap<FoldedArn, &String> = earlier
        .iter()
        .map(|each| (each.was.id(), &each.was.arn))
        .collect();
    let mut stored = Vec::new();
    for principal in present {
        let mut principal = Principal {
            entry_created: None,
            standing: Standing::default(),
            ..principal.clone()
        };
        if cluster.role_with_arn(&principal.arn).is_none()
            && !principal.has_entry()
            && let Some(&arn) = earlier.get(&principal.id())
        {
            principal.arn.clone_from(arn);
        }
        if count_that_fit([&principal].into_iter(), MOST_BYTES_OF_A_PRINCIPAL) == 0 {
            principal.username = None;
            principal.groups.retain(|group| group == MASTERS_GROUP);
            principal.groups.dedup();
        }
        stored.push(principal);
    }
    stored
}

fn cap<T: Serialize>(list: &mut Vec<T>, most_bytes: usize) {
    list.truncate(count_that_fit(list.iter(), most_bytes));
}
