//! A plan's roles, policies and instance profiles.

use jiff::Timestamp;

use super::{Plan, Planned, Resource, strings};
use crate::core::model::{
    Account, Call, Failure, FailureKind, Grants, Iam, InstanceProfile, PolicyDocument, ProfileName,
    Read, Role, RoleName,
};

const ATTACHMENTS: [&str; 3] = [
    "aws_iam_role_policy_attachment",
    "aws_iam_policy_attachment",
    "aws_iam_role_policy",
];

impl Plan {
    /// Deletions come first, so that a resource that moves to another address stays.
    pub(super) fn apply_roles(&self, account: &mut Account, now: Timestamp) {
        for resource in self
            .resources
            .iter()
            .filter(|resource| resource.does("delete") || resource.does("update"))
        {
            remove(&mut account.iam, resource);
        }
        let written = |kinds| self.of(kinds).filter(|resource| resource.is_written());
        written(&["aws_iam_policy"]).for_each(|resource| write_policy(account, resource));
        written(&["aws_iam_role"]).for_each(|resource| write_role(account, resource, now));
        written(&ATTACHMENTS).for_each(|resource| attach(&mut account.iam, resource));
        written(&["aws_iam_role_policy_attachments_exclusive"]).for_each(|resource| {
            edit_grants(
                &mut account.iam,
                resource.new_value("/role_name"),
                |grants| attach_only(grants, resource, "policy_arns"),
            );
        });
        written(&["aws_iam_role_policies_exclusive"]).for_each(|resource| {
            edit_grants(
                &mut account.iam,
                resource.new_value("/role_name"),
                |grants| {
                    let names = resource.after["policy_names"]
                        .as_array()
                        .ok_or_else(|| resource.unknown("policy_names"))?;
                    grants
                        .inline
                        .retain(|name, _| names.iter().any(|kept| kept.is_null() || kept == name));
                    Ok(())
                },
            );
        });
        // The provider takes a role out of its profiles to delete it, and a profile that it leaves alone stays empty.
        for profile in self
            .of(&["aws_iam_instance_profile"])
            .filter(|profile| profile.does("no-op"))
        {
            let is_replaced = self.of(&["aws_iam_role"]).any(|r| {
                r.does("delete") && r.does("create") && r.old("/name") == profile.old("/role")
            });
            let held = profile.old("/name").and_then(|name| {
                account
                    .iam
                    .profiles
                    .get_mut(&ProfileName::new(name))?
                    .found_mut()
            });
            held.filter(|_| is_replaced)
                .into_iter()
                .for_each(|held| held.role_arn = None);
        }
        written(&["aws_iam_instance_profile"])
            .for_each(|resource| write_profile(account, resource));

        for arn in self.mentions().1 {
            if account.iam.policies.get(&arn).is_none_or(Read::is_absent) {
                let unseen = Failure::new(
                    Call::Other(arn.to_owned()),
                    FailureKind::NotFound,
                    "the plan attaches this policy, and it could not be found",
                );
                account.iam.policies.insert(arn, Read::Unreadable(unseen));
            }
        }
    }
}

fn edit_grants(
    iam: &mut Iam,
    role: Option<&str>,
    edit: impl FnOnce(&mut Grants) -> Result<(), Failure>,
) {
    let Some(grants) = role.and_then(|role| iam.role_mut(&RoleName::new(role))?.grants.as_mut())
    else {
        return;
    };
    if let Some(Err(unknown)) = grants.found_mut().map(edit) {
        *grants = Read::Unreadable(unknown);
    }
}

fn remove(iam: &mut Iam, resource: &Resource) {
    let name = resource.old("/name");
    match (resource.kind.as_str(), name) {
        (kind, _) if ATTACHMENTS.contains(&kind) => {
            for role in resource
                .old("/role")
                .into_iter()
                .chain(strings(&resource.before["roles"]))
            {
                edit_grants(iam, Some(role), |grants| {
                    grants
                        .attached
                        .retain(|arn| Some(arn.as_str()) != resource.old("/policy_arn"));
                    grants.inline.retain(|have, _| {
                        kind != "aws_iam_role_policy" || Some(have.as_str()) != name
                    });
                    Ok(())
                });
            }
        }
        _ if !resource.does("delete") => {}
        ("aws_iam_role", Some(name)) => iam.set_role(&RoleName::new(name), Read::Absent),
        ("aws_iam_instance_profile", Some(name)) => {
            iam.set_profile(&ProfileName::new(name), Read::Absent)
        }
        ("aws_iam_policy", _) => iam.policies.extend(
            resource
                .old("/arn")
                .map(|arn| (arn.to_owned(), Read::Found(PolicyDocument::default()))),
        ),
        _ => {}
    }
}

fn arn_of(account: &Account, resource: &Resource, kind: &str) -> Option<String> {
    let path = resource.new_value("/path").unwrap_or("/");
    Some(format!(
        "arn:{}:iam::{}:{kind}{path}{}",
        account.partition,
        account.id,
        resource.new_value("/name")?
    ))
}

fn write_policy(account: &mut Account, resource: &Resource) {
    let policy = resource.new_value("/policy").map_or_else(
        || Read::Unreadable(resource.unknown("policy")),
        |text| Read::Found(PolicyDocument::parse(text)),
    );
    let arn = resource
        .new_value("/arn")
        .map(str::to_owned)
        .or_else(|| arn_of(account, resource, "policy"));
    account.iam.policies.extend(arn.map(|arn| (arn, policy)));
}

/// A role whose name is generated at apply can matter only through other values that are unknown too.
fn write_role(account: &mut Account, resource: &Resource, now: Timestamp) {
    let (Some(name), Some(arn)) = (
        resource.new_value("/name"),
        arn_of(account, resource, "role"),
    ) else {
        return;
    };
    if resource.does("create") {
        let role = Role {
            created: Some(now),
            grants: Some(Read::Found(Grants::default())),
            ..Role::new(RoleName::new(name), arn)
        };
        account
            .iam
            .set_role(&RoleName::new(name), Read::Found(role));
    }
    if let Some(attribute) = ["assume_role_policy", "permissions_boundary"]
        .into_iter()
        .find(|name| resource.is_unknown(&format!("/{name}")))
    {
        return account.iam.set_role(
            &RoleName::new(name),
            Read::Unreadable(resource.unknown(attribute)),
        );
    }
    let Some(role) = account.iam.role_mut(&RoleName::new(name)) else {
        return;
    };
    let changes = |attribute: &str| {
        resource.does("create") || resource.before[attribute] != resource.after[attribute]
    };
    if let Some(text) = resource
        .new_value("/assume_role_policy")
        .filter(|_| changes("assume_role_policy"))
    {
        role.trust = PolicyDocument::parse(text);
    }
    if changes("permissions_boundary") {
        role.boundary = resource
            .new_value("/permissions_boundary")
            .map(str::to_owned);
    }
    // Left out of the configuration, these two are merely computed, and say nothing.
    edit_grants(&mut account.iam, Some(name), |grants| {
        if let Some(policies) = resource.after["inline_policy"]
            .as_array()
            .filter(|_| changes("inline_policy"))
        {
            grants.inline.clear();
            for (at, policy) in policies.iter().enumerate() {
                match resource.planned(&format!("/inline_policy/{at}/policy")) {
                    Planned::Known(text) => drop(grants.inline.insert(
                        policy["name"].as_str().unwrap_or_default().to_owned(),
                        PolicyDocument::parse(text),
                    )),
                    Planned::Unknown => return Err(resource.unknown("inline_policy")),
                    Planned::Unset => {}
                }
            }
        }
        let is_set =
            resource.after["managed_policy_arns"].is_array() && changes("managed_policy_arns");
        if is_set {
            attach_only(grants, resource, "managed_policy_arns")
        } else {
            Ok(())
        }
    });
}

fn attach_only(grants: &mut Grants, resource: &Resource, attribute: &str) -> Result<(), Failure> {
    let arns = resource.after[attribute]
        .as_array()
        .filter(|arns| arns.iter().all(serde_json::Value::is_string));
    arns.ok_or_else(|| resource.unknown(attribute))?;
    grants.attached = strings(&resource.after[attribute])
        .map(str::to_owned)
        .collect();
    Ok(())
}

fn attach(iam: &mut Iam, resource: &Resource) {
    let some_unknown = resource.after_unknown["roles"]
        .as_array()
        .is_some_and(|marks| marks.contains(&true.into()));
    if resource.is_unknown("/role") || resource.is_unknown("/roles") || some_unknown {
        // It may go to the roles that it went to before, made anew.
        for role in resource
            .old("/role")
            .into_iter()
            .chain(strings(&resource.before["roles"]))
        {
            edit_grants(iam, Some(role), |_| Err(resource.unknown("role")));
        }
    }
    for role in resource
        .new_value("/role")
        .into_iter()
        .chain(strings(&resource.after["roles"]))
    {
        edit_grants(iam, Some(role), |grants| {
            if resource.kind == "aws_iam_role_policy" {
                let policy = PolicyDocument::parse(
                    resource
                        .new_value("/policy")
                        .ok_or_else(|| resource.unknown("policy"))?,
                );
                grants.inline.insert(
                    resource
                        .new_value("/name")
                        .unwrap_or(&resource.address)
                        .to_owned(),
                    policy,
                );
            } else {
                grants.attached.push(
                    resource
                        .new_value("/policy_arn")
                        .ok_or_else(|| resource.unknown("policy_arn"))?
                        .to_owned(),
                );
            }
            Ok(())
        });
    }
}

fn write_profile(account: &mut Account, resource: &Resource) {
    let Some(name) = resource.new_value("/name") else {
        return;
    };
    let profile = |role_arn| {
        Read::Found(InstanceProfile {
            name: ProfileName::new(name),
            path: resource.new_value("/path").unwrap_or("/").to_owned(),
            role_arn,
        })
    };
    let read = match resource.planned("/role") {
        Planned::Known(role) => {
            let role = &RoleName::new(role);
            profile(Some(account.iam.found_role(role).map_or_else(
                || account.role_arn(role),
                |role| role.arn.clone(),
            )))
        }
        Planned::Unset => profile(None),
        Planned::Unknown => Read::Unreadable(resource.unknown("role")),
    };
    account.iam.set_profile(&ProfileName::new(name), read);
}
