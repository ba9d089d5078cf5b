//! Edits to Auto Scaling groups and instances.

use crate::core::model::{Instance, Owner, Region, ScalingGroup};

/// A group takes its instances with it.
pub fn delete_scaling_groups(region: &mut Region, is_doomed: impl Fn(&ScalingGroup) -> bool) {
    let Some(groups) = region.groups.found_mut() else {
        return;
    };
    let deleted: Vec<Owner> = groups
        .extract_if(.., |group| is_doomed(group))
        .map(|group| Owner::Group(group.name))
        .collect();
    terminate_instances(region, |instance| deleted.contains(&instance.owner));
}

pub fn terminate_instances(region: &mut Region, is_doomed: impl Fn(&Instance) -> bool) {
    if let Some(instances) = region.instances.found_mut() {
        instances.retain(|instance| !is_doomed(instance));
    }
}
