//! Whether an EventBridge rule on a region's default bus sends API calls to the deployment.
//!
//! In the deployment's own region the rule sends them to the queue. In any other it forwards them
//! to the deployment's bus.

use aws_sdk_eventbridge::Client;
use aws_sdk_eventbridge::operation::describe_rule::DescribeRuleOutput;

use super::{Deployment, Health};
use crate::core::model::{Call, Failure};
use crate::core::text::code;

pub(super) async fn examine(deployment: &Deployment<'_>, region: &str) -> Result<Health, Failure> {
    let is_own_region = region == deployment.region();
    let target_arn = if is_own_region {
        deployment.queue_arn()
    } else {
        deployment.event_bus_arn()
    };
    if let Some(name) = find_rule(deployment, region, &target_arn).await? {
        return Ok(Health::Ok(format!("{} is enabled", code(&name))));
    }
    let consequence = if region == deployment.iam_region() {
        "no role event ever arrives"
    } else {
        "this region's events do not arrive"
    };
    let remedy = if is_own_region {
        "enable it, or deploy again"
    } else {
        "deploy `infra/member.yaml` there, as `make deploy` does for IAM's region"
    };
    Ok(Health::Problem(format!(
        "no enabled rule sends events to {}, so {consequence}; {remedy}",
        code(&target_arn)
    )))
}

/// The name of the first rule that sends API calls to the target.
async fn find_rule(
    deployment: &Deployment<'_>,
    region: &str,
    target_arn: &str,
) -> Result<Option<String>, Failure> {
    let client = Client::new(&deployment.session.config_in(region));
    let gate = &deployment.gate;
    let mut next_token = None;
    loop {
        let request = client
            .list_rule_names_by_target()
            .target_arn(target_arn)
            .set_next_token(next_token);
        let page = gate
            .call(Call::ListRuleNamesByTarget, || request.send())
            .await?;
        for name in page.rule_names() {
            let request = client.describe_rule().name(name);
            let rule = gate.call(Call::DescribeRule, || request.send()).await?;
            if sends_api_calls(&rule) {
                return Ok(Some(name.clone()));
            }
        }
        next_token = page.next_token;
        if next_token.is_none() {
            return Ok(None);
        }
    }
}

/// Other rules have the same target. The one for API calls is known by a call that it lists.
fn sends_api_calls(rule: &DescribeRuleOutput) -> bool {
    let is_enabled = rule
        .state()
        .is_some_and(|state| state.as_str().starts_with("ENABLED"));
    let lists_calls = rule
        .event_pattern()
        .is_some_and(|pattern| pattern.contains("CreateRole"));
    is_enabled && lists_calls
}
