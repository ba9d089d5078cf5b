//! Looks up a plan's resources and modules by the names that its configuration has for them.

use std::collections::BTreeMap;

use super::Plan;
use super::reference::caller_of;
use super::resource_change::Action;
use super::resource_type::ResourceType;

/// The things of one name in one module, by their `count` index or `for_each` key.
type Instances<'a, T> = BTreeMap<(&'a str, &'a str), BTreeMap<Option<&'a str>, T>>;

pub struct Index<'a> {
    pub plan: &'a Plan,
    pub resources: Instances<'a, usize>,
    pub modules: Instances<'a, &'a str>,
    /// The resources that the plan creates, by type and by each module that they are in or below.
    pub created: BTreeMap<(ResourceType, &'a str), Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut index = Self {
            plan,
            resources: BTreeMap::new(),
            modules: BTreeMap::new(),
            created: BTreeMap::new(),
        };
        for (position, resource) in plan.resources.iter().enumerate() {
            // What is only deleted can be a deposed twin of an instance that stays.
            if resource.actions != [Action::Delete] {
                let instances = index.resources.entry((&resource.module, &resource.block));
                instances
                    .or_default()
                    .insert(resource.key.as_deref(), position);
            }
            if resource.does(Action::Create) {
                let mut module = Some(resource.module.as_str());
                while let Some(around) = module {
                    index
                        .created
                        .entry((resource.kind, around))
                        .or_default()
                        .push(position);
                    module = caller_of(around).map(|(caller, _)| caller);
                }
            }
        }
        for module in &plan.modules {
            let mut module = module.as_str();
            while let Some((caller, call)) = caller_of(module) {
                index
                    .modules
                    .entry((caller, call.name))
                    .or_default()
                    .insert(call.key, module);
                module = caller;
            }
        }
        index
    }
}
