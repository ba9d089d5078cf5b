//! Whether CloudTrail records a region's API calls. Without a trail, EventBridge gets none of them.

use aws_sdk_cloudtrail::Client;
use aws_sdk_cloudtrail::types::{AdvancedEventSelector, EventSelector, ReadWriteType, Trail};

use super::{Deployment, Health};
use crate::core::model::{Call, Failure};
use crate::core::text::code;

pub(super) async fn examine(deployment: &Deployment<'_>, region: &str) -> Result<Health, Failure> {
    let client = Client::new(&deployment.session.config_in(region));
    let request = client.describe_trails().include_shadow_trails(true);
    let gate = &deployment.gate;
    let trails = gate.call(Call::DescribeTrails, || request.send()).await?;

    let needs_global_services = region == deployment.iam_region();
    let mut last_failure = None;
    for trail in trails.trail_list() {
        if needs_global_services && trail.include_global_service_events == Some(false) {
            continue;
        }
        match logs_writes(deployment, trail, region).await {
            Ok(true) => {
                let name = code(trail.name().unwrap_or_default());
                return Ok(Health::Ok(format!("{name} is logging")));
            }
            Ok(false) => {}
            Err(failure) => last_failure = Some(failure),
        }
    }
    // The trail that could not be read may be the one that logs.
    if let Some(failure) = last_failure {
        return Err(failure);
    }
    let global = if needs_global_services {
        ", global services included"
    } else {
        ""
    };
    Ok(Health::Problem(format!(
        "no trail logs write management events{global}, so no API call reaches EventBridge"
    )))
}

/// Whether the trail is on, and selects the management events that change something.
async fn logs_writes(
    deployment: &Deployment<'_>,
    trail: &Trail,
    region: &str,
) -> Result<bool, Failure> {
    let home_region = trail.home_region().unwrap_or(region);
    let client = Client::new(&deployment.session.config_in(home_region));
    let gate = &deployment.gate;
    let arn = trail.trail_arn().unwrap_or_default();

    let request = client.get_trail_status().name(arn);
    let status = gate.call(Call::GetTrailStatus, || request.send()).await?;
    if status.is_logging != Some(true) {
        return Ok(false);
    }

    let request = client.get_event_selectors().trail_name(arn);
    let selectors = gate
        .call(Call::GetEventSelectors, || request.send())
        .await?;
    let basic = selectors.event_selectors();
    let advanced = selectors.advanced_event_selectors();
    // A trail with no selectors logs all management events.
    if basic.is_empty() && advanced.is_empty() {
        return Ok(true);
    }
    Ok(basic.iter().any(basic_selects_writes) || advanced.iter().any(advanced_selects_writes))
}

fn basic_selects_writes(selector: &EventSelector) -> bool {
    selector.include_management_events != Some(false)
        && selector.read_write_type != Some(ReadWriteType::ReadOnly)
}

fn advanced_selects_writes(selector: &AdvancedEventSelector) -> bool {
    requires(selector, "eventCategory", "Management") && !requires(selector, "readOnly", "true")
}

/// Whether the selector takes only events whose field has this value.
fn requires(selector: &AdvancedEventSelector, field: &str, value: &str) -> bool {
    selector
        .field_selectors
        .iter()
        .any(|condition| condition.field == field && condition.equals() == [value])
}
