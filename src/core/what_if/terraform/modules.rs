//! The tree of a plan's modules, which says which cluster a resource belongs to.

use std::collections::BTreeMap;

use super::Plan;
use super::resource_change::ResourceChange;
use super::resource_type::ResourceType;

/// The position of the root module in [`Modules`].
const ROOT: usize = 0;

/// The modules that declare a cluster, and those that hold them.
pub struct Modules<'a>(Vec<Module<'a>>);

#[derive(Default)]
struct Module<'a> {
    /// The clusters of this module, and of all those below it.
    clusters: Vec<&'a ResourceChange>,
    /// The positions of the modules that it calls, by name.
    children: BTreeMap<&'a str, usize>,
}

impl<'a> Modules<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut modules = vec![Module::default()];
        for cluster in plan.of_type(ResourceType::Cluster) {
            let mut position = ROOT;
            modules[position].clusters.push(cluster);
            for name in module_names(cluster) {
                let next_free = modules.len();
                position = *modules[position].children.entry(name).or_insert(next_free);
                if position == next_free {
                    modules.push(Module::default());
                }
                modules[position].clusters.push(cluster);
            }
        }
        Self(modules)
    }

    /// A Kubernetes resource does not name its cluster. The user's choice decides, except in a plan
    /// of several clusters, where one choice cannot be right for every resource.
    pub fn cluster_of_object(
        &self,
        resource: &ResourceChange,
        chosen: Option<&'a str>,
    ) -> Option<&'a str> {
        let nearest = self.nearest_cluster(resource);
        if self.0[ROOT].clusters.len() > 1 {
            nearest.or(chosen)
        } else {
            chosen.or(nearest)
        }
    }

    /// The name of the cluster that is declared nearest to the resource, unless several are equally
    /// near.
    pub fn nearest_cluster(&self, resource: &ResourceChange) -> Option<&'a str> {
        let mut module = &self.0[ROOT];
        for name in module_names(resource) {
            match module.children.get(name) {
                Some(&child) => module = &self.0[child],
                None => break,
            }
        }
        match module.clusters.as_slice() {
            [cluster] => Some(name_of(cluster)),
            _ => None,
        }
    }
}

/// The modules that hold the resource, from the outermost on and without the root.
fn module_names(resource: &ResourceChange) -> impl Iterator<Item = &str> {
    let names = resource.module.split("module.").skip(1);
    names.map(|name| name.trim_end_matches('.'))
}

fn name_of(cluster: &ResourceChange) -> &str {
    match cluster.old_text("/name") {
        Some(name) if !cluster.is_written() => name,
        _ => cluster.name_or_address("/name"),
    }
}
