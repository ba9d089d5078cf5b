//! `why`: walks the chain of a node's identity, or lists what uses a role.

use jiff::Timestamp;

use super::args::{TextOrJson, WhyArgs};
use super::{CliError, Exit, console, load};
use crate::core::model::Snapshot;
use crate::core::report;
use crate::core::text::code;
use crate::core::why::{self, Target, UnlistedInstance};
use crate::io::collect::{ReadRequest, compute};
use crate::io::files;

pub async fn run(args: &WhyArgs) -> Result<Exit, CliError> {
    let target = Target::parse(&args.target)?;
    let config = files::read_config(args.config.as_deref())?;
    let request = ReadRequest {
        more_roles: target.role().into_iter().collect(),
        ..ReadRequest::default()
    };
    let snapshot = load::snapshot(&args.source, &args.source.scope.cluster, &request).await?;

    let Some(answer) = why::answer(&snapshot, &target, &config, Timestamp::now()) else {
        let instance = look_up_instance(args, &target, &snapshot).await;
        return Err(why::no_such_target(&snapshot, &target, instance.as_ref()).into());
    };
    if !answer.roles.is_empty() && args.source.reads_only_the_default_region() {
        console::warning(
            "roles are global, and only the default region was searched; pass --all-regions, or \
             each --region",
        );
    }
    for role in &answer.roles {
        if target.has_other_path_than(&role.arn) {
            let arn = code(&role.arn);
            console::warning(&format!("no role has that path; this is about {arn}"));
        }
    }
    console::print(&match args.format {
        TextOrJson::Text => report::why::render(&answer),
        TextOrJson::Json => report::json(&answer.json()),
    })?;
    Ok(Exit::of_status(answer.status()))
}

/// A snapshot holds only running instances with a cluster tag, so EC2 is asked about any other.
/// That only improves the message, which is true without it, so a failure is not reported.
async fn look_up_instance(
    args: &WhyArgs,
    target: &Target,
    snapshot: &Snapshot,
) -> Option<UnlistedInstance> {
    if !target.is_instance_id() || args.source.snapshot.is_some() {
        return None;
    }
    let accounts = load::sign_in(&args.source.scope).await.ok()?;
    for account in &snapshot.accounts {
        let session = accounts.session(&account.id);
        for region in &account.regions {
            let reader = compute::Reader::new(&session, &region.name);
            if let Ok(Some(instance)) = reader.instance_with_id(&target.text).await {
                return Some(instance);
            }
        }
    }
    None
}
