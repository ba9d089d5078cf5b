//! What a reader can add to a finding's fix, since it knows which resource causes the fault.

use crate::core::finding::{Finding, Fix};
use crate::core::model::RoleName;
use crate::core::rules::behaviour_of;

#[derive(Debug)]
pub struct Advice {
    pub topic: Topic,
    pub text: String,
}

/// The findings that a piece of advice is for.
#[derive(Debug)]
pub enum Topic {
    /// Those on the loss of the role or the instance profile of this name. The rule's own fix would
    /// make it again, and it is still there.
    Deletion(String),
    /// Those on what this role trusts or may do.
    PoliciesOf(RoleName),
    /// Those on who gets into this cluster.
    AwsAuthOf(String),
}

impl Advice {
    pub fn add_to(&self, finding: &mut Finding) {
        let behaviour = behaviour_of(finding);
        let is_on = |name: &str| {
            finding.role.as_ref().is_some_and(|role| role.is(name))
                || finding.subject.as_str().eq_ignore_ascii_case(name)
        };
        let is_on_policies =
            behaviour.faults_the_roles_policies || behaviour.judges_role_of.is_some();
        let is_on_the_way_in = behaviour.keeps_nodes_out || behaviour.keeps_people_out;
        match &self.topic {
            Topic::Deletion(name)
                if is_on(name)
                    && (behaviour.loses_the_role || behaviour.judges_role_of.is_some()) =>
            {
                finding.fix = Fix::by_hand(&self.text);
            }
            Topic::PoliciesOf(role) if is_on(role) && is_on_policies => self.put_first(finding),
            Topic::AwsAuthOf(cluster)
                if finding.cluster.as_ref() == Some(cluster)
                    && is_on_the_way_in
                    && !is_on_policies
                    && !behaviour.loses_the_role =>
            {
                self.put_first(finding);
            }
            _ => {}
        }
    }

    fn put_first(&self, finding: &mut Finding) {
        finding.fix = Fix::by_hand(&self.text).followed_by(finding.fix.clone());
    }
}
