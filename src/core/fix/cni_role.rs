//! The fix of the role that `aws-node` runs under.

use crate::core::commands::{Commands, Trusted};
use crate::core::coverage::{ClusterView, CniAccess, CniFlaw, CniRole, Identity};
use crate::core::finding::Fix;
use crate::core::fix::obstacle::Obstacle;
use crate::core::fix::{cni, linked_role};
use crate::core::model::{Arn, Service, TokenRefusal};
use crate::core::text::code;

/// IAM takes no longer audience.
const LONGEST_AUDIENCE: usize = 255;

/// Hardly anything but a CNI calls these.
const SIGNS_OF_A_CNI: [&str; 2] = ["ec2:AssignPrivateIpAddresses", "ec2:AssignIpv6Addresses"];
/// No CNI calls these, and each leads to an account's secrets or to more rights.
const SIGNS_OF_POWER: [&str; 5] = [
    "ec2:RunInstances",
    "iam:AttachRolePolicy",
    "iam:PassRole",
    "iam:PutRolePolicy",
    "secretsmanager:GetSecretValue",
];

/// A pod is given its role when it is created, and keeps its credentials until they lapse.
const RESTART: &str = "Then restart the DaemonSet `aws-node` in `kube-system`.";

/// Mends each flaw of the role, and of what `aws-node` needs to assume it.
pub fn mend(cluster: &ClusterView, cni: &CniRole) -> Fix {
    if let Some(advice) = obstacle(cluster, cni) {
        return advice;
    }
    let mut parts: Vec<Fix> = cni
        .flaws
        .iter()
        .filter_map(|flaw| mend_flaw(cluster, cni, flaw))
        .collect();
    if cni.role.is_missing {
        parts.push(Fix::by_hand(RESTART));
    }
    Fix::in_order(parts)
}

/// Makes the CNI's missing role fit for it, after the same fix has created that role for nodes.
pub fn adapt_new_role(cluster: &ClusterView, cni: &CniRole) -> Fix {
    let commands = Commands::new(cluster.account());
    let trust = trusted(cni).map(|trusted| commands.add_trust(&cni.role.name, trusted));
    Fix::in_order([
        Fix::new("", trust),
        cni::grant(cluster, &cni.role.name, cni.ip_family, None),
    ])
}

fn mend_flaw(cluster: &ClusterView, cni: &CniRole, flaw: &CniFlaw) -> Option<Fix> {
    let commands = Commands::new(cluster.account());
    let role = &cni.role;
    Some(match flaw {
        CniFlaw::Missing => recreate(cluster, cni)?,
        CniFlaw::Lacks(_) => {
            let permissions = role.permissions.as_ref()?;
            cni::allow_actions(cluster, &role.name, cni.ip_family, permissions)
        }
        CniFlaw::UntrustingOfPods(refused) => {
            linked_role::trust_service(commands, role, Service::PodIdentity, refused, trusted(cni)?)
        }
        CniFlaw::NodeCannotFetch(node_role) if cluster.is_role_for_pods(node_role.arn) => {
            Obstacle::MadeForPods.advice()
        }
        CniFlaw::NodeCannotFetch(node_role) => {
            let permissions = node_role.permissions.as_ref()?;
            cni::allow_pod_credentials(cluster, &node_role.name, permissions)
        }
        CniFlaw::NoProvider => Fix::new(
            "Create the cluster's OIDC provider.",
            [commands.create_oidc_provider(cni.access.token()?)],
        ),
        CniFlaw::OtherAudiences(_) => Fix::new(
            "Add the token's audience to the OIDC provider.",
            [commands.add_audience(cni.access.token()?)],
        ),
        CniFlaw::RefusesToken(TokenRefusal::Denied) => linked_role::remove_deny_from_trust(),
        CniFlaw::RefusesToken(_) => Fix::new(
            "Add this cluster's `aws-node` to the trust policy; its other statements stay.",
            [commands.add_trust(&role.name, trusted(cni)?)],
        ),
    })
}

fn recreate(cluster: &ClusterView, cni: &CniRole) -> Option<Fix> {
    if let Some(fix) = linked_role::recreate_as_it_was(cluster, &cni.role) {
        return Some(fix);
    }
    let name = &cni.role.name;
    let path = linked_role::path_to_create(cni.role.arn)?;
    let create = Fix::new(
        "Create the role under the same ARN.",
        [Commands::new(cluster.account()).create_role(name, path, trusted(cni)?)],
    );
    let rights = match &cni.access {
        CniAccess::PodIdentity(association) if association.target_role_arn.is_some() => {
            Fix::by_hand("Allow it `sts:AssumeRole` and `sts:TagSession` on the target role.")
        }
        _ => cni::grant(cluster, name, cni.ip_family, None),
    };
    Some(create.followed_by(rights))
}

/// Whom the role must trust. `None` for a node role, and while the cluster has no OIDC issuer.
fn trusted<'c>(cni: &'c CniRole) -> Option<Trusted<'c>> {
    match cni.access {
        CniAccess::PodIdentity(_) => Some(Trusted::TaggingService(Service::PodIdentity)),
        CniAccess::NodeRole | CniAccess::Irsa { .. } => cni.access.token().map(Trusted::Token),
    }
}

/// What a person must do instead, if commands would fail or could hand out too much.
///
/// Whoever may annotate the service account chooses the role and the audience. A fix that let
/// `aws-node` into any role that they name would give them that role.
fn obstacle(cluster: &ClusterView, cni: &CniRole) -> Option<Fix> {
    let role = &cni.role;
    if matches!(cni.access, CniAccess::NodeRole) {
        let is_for_pods = cluster.is_role_for_pods(role.arn);
        return is_for_pods.then(|| Obstacle::MadeForPods.advice());
    }
    let advice = if let Some(namesake) = role.namesake {
        format!("If {} is meant, put that ARN in", code(namesake))
    } else if Arn::role(role.arn).is_none() {
        "Put the whole ARN of the CNI's role in".to_owned()
    } else if role.is_missing && linked_role::path_to_create(role.arn).is_none() {
        "No customer can create a role with this ARN. Name another role in".to_owned()
    } else if needs_wider_trust(cni) && !is_made_for_a_cni(cluster, cni) {
        "This role may be meant for something else, and `aws-node` would get all its rights. Check \
         them before you trust `aws-node`, or name a role that is only the CNI's in"
            .to_owned()
    } else {
        return obstacle_in_token(cni);
    };
    Some(Fix::by_hand(format!(
        "{advice} {}. {RESTART}",
        place_of_setting(&cni.access)
    )))
}

fn obstacle_in_token(cni: &CniRole) -> Option<Fix> {
    let CniAccess::Irsa { token, .. } = &cni.access else {
        return None;
    };
    let mut flaws = cni.flaws.iter();
    let is_kept_out = flaws.any(|flaw| !matches!(flaw, CniFlaw::Lacks(_)));
    match token {
        None if cni.role.is_missing => Some(Fix::by_hand(
            "Create the role once the cluster has its OIDC issuer; an audit then gives the commands.",
        )),
        Some(token) if is_kept_out && !is_plain_audience(&token.audience) => {
            Some(Fix::by_hand(format!(
                "Remove the annotation `eks.amazonaws.com/audience` from the service account, and \
                 audit again. {RESTART}"
            )))
        }
        _ => None,
    }
}

/// Anything else is more likely a slip or a trick than an audience that IAM should accept.
fn is_plain_audience(audience: &str) -> bool {
    audience.len() <= LONGEST_AUDIENCE
        && audience
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
}

fn needs_wider_trust(cni: &CniRole) -> bool {
    cni.flaws.iter().any(|flaw| {
        matches!(
            flaw,
            CniFlaw::Missing | CniFlaw::UntrustingOfPods(_) | CniFlaw::RefusesToken(_)
        )
    })
}

/// Whether nothing suggests that the role has rights which `aws-node` should not get.
fn is_made_for_a_cni(cluster: &ClusterView, cni: &CniRole) -> bool {
    let role = &cni.role;
    // On the host's network, `aws-node` can take a node role's credentials anyway.
    if !cluster.sources_using_arn(role.arn).is_empty() {
        return true;
    }
    let is_mapped = matches!(
        cluster.identity(role.arn),
        Identity::Entry { .. } | Identity::Row(_)
    );
    if is_mapped || role.definition.is_some_and(|it| it.is_named_by_aws()) {
        return false;
    }
    let Some(permissions) = &role.permissions else {
        return role.is_missing;
    };
    let allows_any = |actions: &[&str]| actions.iter().any(|it| permissions.is_granted(it));
    let is_empty = permissions.policy_names().next().is_none();
    is_empty || (allows_any(&SIGNS_OF_A_CNI) && !allows_any(&SIGNS_OF_POWER))
}

fn place_of_setting(access: &CniAccess) -> &'static str {
    match access {
        CniAccess::PodIdentity(_) => "the Pod Identity association",
        CniAccess::Irsa { is_by_addon, .. } if *is_by_addon => "the `vpc-cni` add-on",
        _ => "the service account's annotation `eks.amazonaws.com/role-arn`",
    }
}
