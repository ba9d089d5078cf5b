use std::collections::BTreeMap;

use super::{Check, Input, Rule, wording};
use crate::core::coverage::{ClusterView, Source};
use crate::core::fix::{Aws, role};
use crate::core::model::{Finding, Fix, Read, Region, Resource, ResourceKind, Severity, Stack};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "stack-deletes-live-role",
    severity: "critical",
    detects: "A stack that is being deleted, or failed to delete, owns a role or instance profile that it does not retain \
        and that node sources outside its tree of stacks still use.",
    breaks: "When the role goes, those nodes drop out as their credentials lapse.",
    example: "`eksctl delete nodegroup` deletes the old group's stack, whose role the new group was given.",
    repair: "A deletion cannot be cancelled. If it has failed, repeat it with `--retain-resources`; otherwise save the \
        role's definition now, and create it again. `what-if delete-stack` warns beforehand.",
    blind_spots: "A `DeletionPolicy` that depends on a condition counts as retaining. Stacks in regions that are not audited.",
    reads: &[Input::Stacks, Input::Instances],
    settles: false,
    check: Check::Cluster(check),
};

struct Loss<'v, 'a> {
    region: &'a Region,
    stack: &'a Stack,
    role: Option<&'a str>,
    resources: Vec<&'a Resource>,
    sources: Vec<&'v Source<'a>>,
}

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let mut losses = BTreeMap::<String, Loss>::new();
    for region in &cluster.account.regions {
        let stacks = region.stacks();
        let is_top = |stack: &&Stack| {
            !stacks
                .iter()
                .any(|other| Some(&other.id) == stack.parent.as_ref() && other.is_deleting())
        };
        for doomed in stacks
            .iter()
            .filter(|stack| stack.is_deleting())
            .filter(is_top)
            .filter_map(|stack| stack.doomed(stacks))
        {
            let stays = |source: &&Source| {
                region.name != cluster.region.name
                    || !doomed.iter().any(|(_, r)| cluster.is_made_by(source, r))
            };
            for &(stack, resource) in doomed
                .iter()
                .filter(|(_, resource)| resource.status != "DELETE_COMPLETE")
            {
                let (role, sources) = users(cluster, resource);
                let sources: Vec<&Source> = sources.into_iter().filter(stays).collect();
                if !sources.is_empty() {
                    let new = Loss {
                        region,
                        stack,
                        role,
                        resources: Vec::new(),
                        sources: Vec::new(),
                    };
                    let loss = losses
                        .entry(role.unwrap_or(&resource.physical_id).to_ascii_lowercase())
                        .or_insert(new);
                    loss.resources.push(resource);
                    loss.sources.extend(sources);
                }
            }
        }
    }
    losses
        .iter()
        .map(|(subject, loss)| finding(subject, loss))
        .collect()
}

/// The role that the resource is or holds, and the sources that depend on it. What is already gone is another rule's.
fn users<'v, 'a>(
    cluster: &'v ClusterView<'a>,
    resource: &'a Resource,
) -> (Option<&'a str>, Vec<&'v Source<'a>>) {
    let (iam, name) = (&cluster.account.iam, resource.physical_id.as_str());
    match (resource.kind, iam.profile(name).and_then(Read::found)) {
        (ResourceKind::Role, _) if !iam.lacks_role(name) => (
            Some(name),
            cluster.sources.iter().filter(|s| s.uses(name)).collect(),
        ),
        (ResourceKind::Profile, Some(profile)) => (
            profile
                .role_arn
                .as_deref()
                .map(crate::core::model::bare_name),
            cluster
                .sources
                .iter()
                .filter(|s| s.uses_profile(name))
                .collect(),
        ),
        _ => (None, Vec::new()),
    }
}

fn finding(subject: &str, loss: &Loss) -> Finding {
    let Loss {
        region,
        stack,
        resources,
        sources,
        ..
    } = loss;
    let what = crate::core::text::list(resources.iter().map(|resource| {
        format!(
            "{} {}",
            if resource.kind == ResourceKind::Role {
                "role"
            } else {
                "instance profile"
            },
            code(&resource.physical_id)
        )
    }));
    let fix = if stack.status == "DELETE_FAILED" && stack.parent.is_none() {
        let delete = Aws::regional("cloudformation delete-stack", &region.name)
            .arg("stack-name", &stack.name)
            .raw("--retain-resources");
        // Its other roles may run nodes that this look does not cover, and one command decides for them all.
        let kept = stack.resources().iter().filter(|r| {
            matches!(r.kind, ResourceKind::Role | ResourceKind::Profile)
                && r.status != "DELETE_COMPLETE"
        });
        let delete = kept.fold(delete, |command, resource| {
            command.raw(&crate::core::text::shell(&resource.logical_id))
        });
        Fix::new(
            "Finish the deletion without its roles and instance profiles. CloudFormation may have detached the role's policies already: audit again.",
            [delete.into()],
        )
    } else {
        let saves = [
            "get-role",
            "list-attached-role-policies",
            "list-role-policies",
        ];
        let commands = loss
            .role
            .into_iter()
            .flat_map(|name| saves.map(|save| role::command(save, name).into()));
        Fix::new(
            "A deletion cannot be cancelled. Save the role's definition now, with `get-role-policy` for each inline policy that these list, and create it again as soon as it is gone.",
            commands,
        )
    };
    let summary = format!(
        "Deleting stack {} removes {what}, still in use by {}.",
        code(&stack.name),
        wording::sources(sources)
    );
    Finding {
        role: loss.role.map(str::to_owned),
        ..Finding::new(Severity::Critical, subject, summary)
    }
    .affecting(sources)
    .in_stack(&region.name, &stack.name)
    .evidence(resources.iter().map(|r| {
        format!(
            "the stack is {} and does not retain {}",
            code(&stack.status),
            code(&r.logical_id)
        )
    }))
    .fix(fix)
}
