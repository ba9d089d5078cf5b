use super::{Check, Input, Rule, wording};
use crate::core::aws_auth::{Mapping, NODES_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity, Need, NodeRole, Source};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{
    AUTO_NODE_POLICY, AccessEntry, EntryType, Finding, Fix, Severity, SourceKind,
};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "wrong-node-identity",
    severity: "critical; high when nodes join but do not work",
    detects: "A node role is mapped, but not as that kind of node: a row without a working `system:node:` username or \
        `system:nodes`, an access entry of the wrong type, an Auto Mode entry without `AmazonEKSAutoNodePolicy`, or one \
        role for both EC2 and Fargate. High for Windows without `eks:kube-proxy-windows` or on a Linux entry, and for \
        Fargate without `system:node-proxier`.",
    breaks: "Nodes authenticate and are refused when they register. In the high cases they join, and DNS or services fail.",
    example: "Karpenter's role gets a `STANDARD` access entry, which wins over its correct aws-auth row.",
    repair: "Correct the row, or delete the entry and create it with the right type, which cannot be changed in place.",
    blind_spots: "How nodes name themselves: `{{SessionName}}`, and an `EC2` entry for self-managed nodes, are accepted \
        although they need nodes named by instance id. The OS of a custom AMI shows only while an instance runs. \
        RBAC that you added for a node role is not read.",
    reads: &[Input::Identity, Input::Instances],
    settles: true,
    check: Check::Cluster(check),
};

type Fault = (Severity, String);

fn check(cluster: &ClusterView) -> Vec<Finding> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

fn judge(cluster: &ClusterView, role: &NodeRole) -> Option<Finding> {
    let identity = cluster.identity(role.arn);
    let mixed = role.serves_ec2_and_fargate();
    let fault = |source: &Source| match identity {
        Identity::None | Identity::Unknown => None,
        _ if mixed => Some((
            Severity::Critical,
            "it serves both EC2 and Fargate, which need different identities".to_owned(),
        )),
        Identity::Entry(entry, _) => entry_fault(entry, source, role),
        Identity::Row(found) => row_fault(&found.row.mapping, Need::of(source)),
        Identity::WholeAccount => Some((
            Severity::Critical,
            "only `mapAccounts` lets it in, which gives no groups".to_owned(),
        )),
    };
    let faults: Vec<(&Source, Fault)> = role
        .sources
        .iter()
        .filter_map(|&source| Some((source, fault(source)?)))
        .collect();
    let (worst, (severity, why)) = faults
        .iter()
        .max_by_key(|(source, (severity, _))| source.ceiling().min(*severity))?;
    let sources: Vec<&Source> = faults.iter().map(|&(source, _)| source).collect();
    let effect = if *severity == Severity::Critical {
        "cannot register nodes"
    } else {
        "can join but not work"
    };
    let summary = format!(
        "Role {} has the wrong identity, so {} {effect}: {why}.",
        code(role.name),
        wording::sources(&sources)
    );
    let mut finding =
        Finding::on_role(worst.ceiling().min(*severity), role.name, summary).listing(&sources);
    let need = Need::of_all(&role.sources);
    finding = match identity {
        Identity::Entry(entry, principal) => {
            let masked = cluster
                .aws_auth
                .as_ref()
                .and_then(|aws_auth| aws_auth.winner(&need.mapping(role.arn).arn));
            finding
                .evidence([format!(
                    "the access entry for {} has type {}",
                    code(principal),
                    code(entry.kind.as_ref())
                )])
                .evidence(
                    masked.map(|row| format!("the entry wins over the row on {}", row.line())),
                )
                .fix(mend_entry(cluster, entry, principal, role, need))
        }
        Identity::Row(found) => {
            let Mapping {
                username, groups, ..
            } = &found.row.mapping;
            finding
                .evidence([format!(
                    "{} gives username {} and groups {}",
                    found.line(),
                    code(username),
                    codes(groups)
                )])
                .at(Some(found.locate("this row decides")))
                .fix(mend_row(cluster, found, role, need))
        }
        _ => finding
            .evidence(["no row names the role".to_owned()])
            .fix(cluster.map_node_role(role.arn, need)),
    };
    if mixed
        || need == Need::AutoMode
            && sources
                .iter()
                .any(|source| source.kind != SourceKind::AutoMode)
    {
        finding.fix = Fix::by_hand(wording::SPLIT);
    } else if !role.sources.iter().any(|source| source.is_surely_nodes()) {
        finding.fix = Fix::by_hand(wording::NO_NODE);
    }
    Some(finding)
}

fn entry_fault(entry: &AccessEntry, source: &Source, role: &NodeRole) -> Option<Fault> {
    let need = Need::of(source);
    let wrong = |severity| {
        Some((
            severity,
            format!(
                "its access entry has type {} and needs `{}`",
                code(entry.kind.as_ref()),
                need.entry_type()
            ),
        ))
    };
    // nodeadm can name nodes by instance id, which goes with type EC2. That takes user data of one's own.
    let chose_ec2 = matches!(
        source.kind,
        SourceKind::SelfManagedGroup | SourceKind::Instance
    ) && role.sources.iter().all(|s| s.kind != SourceKind::AutoMode);
    match (need, entry.kind.clone()) {
        (Need::AutoMode, EntryType::Ec2) => (entry.policies.found().is_some()
            && entry.cluster_policy(AUTO_NODE_POLICY).is_none())
        .then(|| {
            (
                Severity::Critical,
                format!("its access entry lacks `{AUTO_NODE_POLICY}`"),
            )
        }),
        (_, kind) if kind == need.entry_type() => None,
        (Need::Linux, EntryType::Ec2Windows) => None,
        (Need::Linux, EntryType::Ec2) if chose_ec2 => None,
        (Need::Windows, EntryType::Ec2Linux) => wrong(Severity::High),
        (
            _,
            EntryType::Standard
            | EntryType::Ec2
            | EntryType::Ec2Linux
            | EntryType::Ec2Windows
            | EntryType::FargateLinux
            | EntryType::HybridLinux,
        ) => wrong(Severity::Critical),
        _ => None,
    }
}

fn row_fault(mapping: &Mapping, need: Need) -> Option<Fault> {
    let critical = |why: String| Some((Severity::Critical, why));
    if need == Need::AutoMode {
        critical("Auto Mode needs an access entry of type `EC2`, not a row".to_owned())
    } else if !need.accepts_username(&mapping.username) {
        critical(format!(
            "its username is {} and should be `{}`",
            code(&mapping.username),
            need.username()
        ))
    } else if !mapping.has_group(NODES_GROUP) {
        critical(format!("it is not in the group `{NODES_GROUP}`"))
    } else if need == Need::Fargate
        && mapping
            .groups
            .iter()
            .any(|group| group.contains("{{EC2PrivateDNSName}}"))
    {
        critical("a group uses `{{EC2PrivateDNSName}}`, which fails without an instance".to_owned())
    } else {
        need.extra_group()
            .filter(|group| !mapping.has_group(group))
            .map(|group| (Severity::High, format!("it is not in the group `{group}`")))
    }
}

fn mend_entry(
    cluster: &ClusterView,
    entry: &AccessEntry,
    principal: &str,
    role: &NodeRole,
    need: Need,
) -> Fix {
    if entry.kind == need.entry_type() {
        return Fix::new(
            "Associate the policy with the entry.",
            [cluster.associate(principal, &cluster.auto_node_policy())],
        );
    }
    let commands = std::iter::once(cluster.delete_entry(principal))
        .chain(cluster.create_node_entry(role.arn, need));
    Fix::new(
        format!(
            "Replace the access entry with one of type `{}`; a type cannot be changed.",
            need.entry_type()
        ),
        commands,
    )
}

fn mend_row(cluster: &ClusterView, found: RowRef, role: &NodeRole, need: Need) -> Fix {
    if need == Need::AutoMode {
        return cluster.map_node_role(role.arn, need);
    }
    let (old, mut new) = (&found.row.mapping, need.mapping(role.arn));
    if need.accepts_username(&old.username) {
        new.username.clone_from(&old.username);
    }
    let is_sound = |group: &&String| {
        !group.is_empty() && !group.contains([' ', ',', '{']) && !new.has_group(group)
    };
    let kept: Vec<String> = old.groups.iter().filter(is_sound).cloned().collect();
    new.groups.extend(kept);
    // Earlier copies of the row would differ from the mended one.
    let same_role =
        |other: &RowRef| other.row.live && other.row.mapping.arn.eq_ignore_ascii_case(&old.arn);
    edit_aws_auth(
        Some(cluster),
        "Give the row a node's username and groups.",
        |cluster| {
            let aws_auth = cluster.aws_auth.as_ref()?;
            aws_auth.replace_rows(
                &aws_auth
                    .rows(&found.section.key)
                    .filter(same_role)
                    .collect::<Vec<_>>(),
                Some(&new),
            )
        },
    )
}
