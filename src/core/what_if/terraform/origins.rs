//! Finds the planned resources from which a value that is unknown until apply may come.
//!
//! A plan lists what an expression refers to, and not how it combines them. But a value is unknown
//! only because of a resource that is yet to be created, and an attribute takes only one type of
//! resource. So the search goes through variables and outputs, and collects the new resources of
//! that type.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::configuration::references_in;
use super::index::Index;
use super::links::{Wanted, links_of};
use super::reference::{Step, caller_of, steps_of};
use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;

/// No configuration needs so many, and a file that is no real plan must not take for ever.
const MOST_STEPS: usize = 20_000;
/// The types that hand on whatever they are given, to delay it.
const RELAYS: [&str; 3] = ["time_sleep", "terraform_data", "null_resource"];
/// The data sources that give no resource's name or ARN.
const BLAND_DATA: [&str; 4] = [
    "aws_caller_identity",
    "aws_iam_policy_document",
    "aws_partition",
    "aws_region",
];

/// Where a value may come from.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Origins {
    /// Positions in the plan's resources.
    pub candidates: BTreeSet<usize>,
    /// It may also come from something that the plan does not show.
    pub is_open: bool,
    /// The attribute itself refers to a candidate's `arn`.
    pub refers_to_arn: bool,
}

/// An expression, with what is needed to follow its references.
#[derive(Clone, Copy)]
struct Lead<'a> {
    module: &'a str,
    expression: &'a Value,
    /// The key of the instance that it belongs to, and the `for_each` that gave that key.
    key: Option<&'a str>,
    for_each: &'a Value,
    /// It is that `for_each`, or lies behind it.
    is_of_for_each: bool,
}

struct Search<'i, 'a> {
    index: &'i Index<'a>,
    wanted: Wanted,
    origins: Origins,
    leads: Vec<Lead<'a>>,
    /// The modules of the locals that were met.
    locals: BTreeSet<&'a str>,
    /// The same for locals in a `for_each`, which mostly only decide whether to create anything.
    locals_in_for_each: BTreeSet<&'a str>,
}

impl<'a> Index<'a> {
    /// `None` if the configuration does not set the attribute, so that the provider computes it.
    pub fn origins(
        &self,
        resource: &'a ResourceChange,
        pointer: &str,
        wanted: Wanted,
    ) -> Option<Origins> {
        let mut search = Search {
            index: self,
            wanted,
            origins: Origins::default(),
            leads: Vec::new(),
            locals: BTreeSet::new(),
            locals_in_for_each: BTreeSet::new(),
        };
        let Some(block) = self
            .plan
            .configuration
            .block(&resource.module, &resource.block)
        else {
            search.origins.is_open = true;
            return Some(search.origins);
        };
        match block.expression_at(pointer) {
            Some(expression) => {
                search.origins.refers_to_arn = references_in(expression)
                    .iter()
                    .any(|text| text.ends_with(".arn"));
                search.leads.push(Lead {
                    module: &resource.module,
                    expression,
                    key: resource.key.as_deref(),
                    for_each: &block.for_each_expression,
                    is_of_for_each: false,
                });
            }
            None => {
                // A block that the plan has and the configuration lacks is a `dynamic` one, whose
                // expressions are as hidden as those of a local.
                let (nested, _) = pointer
                    .rsplit_once('/')
                    .filter(|(nested, _)| !nested.is_empty())?;
                if block.expression_at(nested).is_some() {
                    return None;
                }
                search.locals.insert(&resource.module);
            }
        }
        Some(search.run())
    }
}

impl<'a> Search<'_, 'a> {
    fn run(mut self) -> Origins {
        self.follow_leads();
        if self.origins.candidates.is_empty() {
            self.locals.append(&mut self.locals_in_for_each);
        }
        // A local may refer to anything that its module has, or is given.
        for module in std::mem::take(&mut self.locals) {
            for &kind in self.wanted.kinds {
                let created = self.index.created.get(&(kind, module));
                self.origins
                    .candidates
                    .extend(created.into_iter().flatten());
            }
            self.follow_variable(module, None, false);
        }
        self.follow_leads();
        self.origins
    }

    fn follow_leads(&mut self) {
        let mut seen = BTreeSet::new();
        while let Some(lead) = self.leads.pop() {
            if seen.len() > MOST_STEPS {
                self.origins.is_open = true;
                return;
            }
            if seen.insert((lead.module, lead.key, std::ptr::from_ref(lead.expression))) {
                self.follow(lead);
            }
        }
    }

    fn follow(&mut self, lead: Lead<'a>) {
        let texts = references_in(lead.expression);
        let picks_own_key =
            lead.is_of_for_each || texts.contains(&"each.key") || texts.contains(&"count.index");
        let own_key = lead.key.filter(|_| picks_own_key);
        let references: Vec<Vec<Step>> = texts.into_iter().map(steps_of).collect();

        // In `var.create ? aws_iam_role.this[0].arn : var.arn`, the role has an instance only if it
        // is the one that is meant.
        let mut has_conditional_origin = false;
        for reference in &references {
            for position in self.new_resources(lead.module, reference, own_key) {
                self.origins.candidates.insert(position);
                has_conditional_origin |= self.index.plan.resources[position].key.is_some();
            }
        }
        if has_conditional_origin {
            return;
        }
        for reference in &references {
            let [first, second, rest @ ..] = reference.as_slice() else {
                continue;
            };
            match (first.name, second.name) {
                ("var", name) => self.follow_variable(lead.module, Some(name), lead.is_of_for_each),
                ("each", "value") => self.leads.push(Lead {
                    expression: lead.for_each,
                    is_of_for_each: true,
                    ..lead
                }),
                ("local", _) if lead.is_of_for_each => {
                    self.locals_in_for_each.insert(lead.module);
                }
                ("local", _) => {
                    self.locals.insert(lead.module);
                }
                ("module", _) => self.follow_output(lead, *second, rest.first(), own_key),
                ("data", kind) => self.note_data(lead.module, kind, rest.first()),
                _ => self.follow_resource(lead, reference, own_key),
            }
        }
    }

    /// The instances of the resource that a reference may mean.
    fn instances(&self, module: &str, reference: &[Step], own_key: Option<&str>) -> Vec<usize> {
        let [kind, name, ..] = reference else {
            return Vec::new();
        };
        let block = format!("{}.{}", kind.name, name.name);
        match self.index.resources.get(&(module, block.as_str())) {
            Some(instances) => pick(instances, name.key, own_key),
            None => Vec::new(),
        }
    }

    /// Those of them that are of the wanted type, are created, and give the wanted attribute.
    fn new_resources(&self, module: &str, reference: &[Step], own_key: Option<&str>) -> Vec<usize> {
        let attribute = reference.get(2).map(|step| step.name);
        let mut positions = self.instances(module, reference, own_key);
        positions.retain(|&position| {
            let resource = &self.index.plan.resources[position];
            let gives_it = match attribute {
                None | Some("arn") => true,
                Some("id") => !self.wanted.is_arn || resource.kind == ResourceType::ManagedPolicy,
                Some("name") => !self.wanted.is_arn && resource.is_unknown("/name"),
                Some(_) => false,
            };
            gives_it && resource.does(Action::Create) && self.wanted.kinds.contains(&resource.kind)
        });
        positions
    }

    /// Goes to what the module's caller gives for one variable, or for all of them.
    fn follow_variable(&mut self, module: &'a str, name: Option<&str>, is_of_for_each: bool) {
        let Some((caller, step)) = caller_of(module) else {
            return;
        };
        let calls = self
            .index
            .plan
            .configuration
            .module(caller)
            .map(|found| &found.module_calls);
        let Some(call) = calls.and_then(|calls| calls.get(step.name)) else {
            return;
        };
        for (variable, expression) in call.expressions.as_object().into_iter().flatten() {
            if name.is_none_or(|name| name == variable) {
                self.leads.push(Lead {
                    module: caller,
                    expression,
                    key: step.key,
                    for_each: &call.for_each_expression,
                    is_of_for_each,
                });
            }
        }
    }

    /// Goes to one output of a module that is called here, or to all of them.
    fn follow_output(
        &mut self,
        lead: Lead<'a>,
        call: Step,
        output: Option<&Step>,
        own_key: Option<&str>,
    ) {
        let Some(instances) = self.index.modules.get(&(lead.module, call.name)) else {
            return;
        };
        for module in pick(instances, call.key, own_key) {
            let outputs = self
                .index
                .plan
                .configuration
                .module(module)
                .map(|found| &found.outputs);
            for (name, found) in outputs.into_iter().flatten() {
                if output.is_none_or(|output| output.name == name) {
                    self.leads.push(Lead {
                        module,
                        expression: &found.expression,
                        key: None,
                        for_each: &Value::Null,
                        ..lead
                    });
                }
            }
        }
    }

    /// A data source that is read only at apply can give any role at all.
    fn note_data(&mut self, module: &str, kind: &str, name: Option<&Step>) {
        let block = format!("data.{kind}.{}", name.map_or("", |step| step.name));
        let is_deferred = self
            .index
            .plan
            .deferred_data
            .contains(&(module.to_owned(), block));
        self.origins.is_open |= is_deferred && !BLAND_DATA.contains(&kind);
    }

    /// Goes on through a resource that holds the value without being its origin, as in
    /// `aws_eks_access_entry.node.principal_arn`.
    fn follow_resource(&mut self, lead: Lead<'a>, reference: &[Step], own_key: Option<&str>) {
        let [kind, name, rest @ ..] = reference else {
            return;
        };
        let plan = self.index.plan;
        let Some(block) = plan
            .configuration
            .block(lead.module, &format!("{}.{}", kind.name, name.name))
        else {
            return;
        };
        let lead = Lead {
            for_each: &block.for_each_expression,
            ..lead
        };
        if RELAYS.contains(&kind.name) {
            self.leads.push(Lead {
                expression: &block.expressions,
                ..lead
            });
            return;
        }
        for position in self.instances(lead.module, reference, own_key) {
            let holder = &plan.resources[position];
            for (pointer, held) in links_of(holder.kind) {
                let is_named = rest
                    .first()
                    .is_none_or(|attribute| pointer[1..] == *attribute.name);
                if is_named
                    && held.kinds.first() == self.wanted.kinds.first()
                    && holder.is_unknown(pointer)
                    && let Some(expression) = block.expression_at(pointer)
                {
                    self.leads.push(Lead {
                        expression,
                        key: holder.key.as_deref(),
                        ..lead
                    });
                }
            }
        }
    }
}

/// The instance that is written in the reference, or else the one with the referrer's own key, or
/// else all.
fn pick<T: Copy>(
    instances: &BTreeMap<Option<&str>, T>,
    written: Option<&str>,
    own_key: Option<&str>,
) -> Vec<T> {
    if written.is_some() {
        return instances.get(&written).copied().into_iter().collect();
    }
    match instances.get(&own_key) {
        Some(&instance) => vec![instance],
        None => instances.values().copied().collect(),
    }
}
