//! Looks for the reasons that a deployment could be silent. It finds the deployment's parts by their names.

use std::collections::BTreeSet;

use aws_sdk_cloudtrail::types::{ReadWriteType, Trail};
use aws_sdk_sqs::types::QueueAttributeName;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::core::commands::Commands;
use crate::core::ledger::known::Known;
use crate::core::model::{AccountId, Call, ClusterId, Failure, FailureKind, iam_home_region};
use crate::core::notify::Alert;
use crate::core::report::{self, Format};
use crate::core::text::{code, codes, count, visible, wrap};
use crate::io::aws::{Accounts, Gate, Session};
use crate::io::table::Table;
use crate::io::topics::Topics;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    Problem,
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct Check {
    name: String,
    state: State,
    detail: String,
}

/// What is well, or what is wrong and how to mend it.
type Verdict = Result<Result<String, String>, Failure>;

fn check(name: impl Into<String>, verdict: Verdict) -> Check {
    let (state, detail) = match verdict {
        Ok(Ok(detail)) => (State::Ok, detail),
        Ok(Err(detail)) => (State::Problem, detail),
        Err(failure) => (
            State::Unknown,
            format!("`{}` failed: {}", failure.call, code(&failure.message)),
        ),
    };
    Check {
        name: name.into(),
        state,
        detail,
    }
}

struct Doctor<'a> {
    session: &'a Session,
    name: &'a str,
    gate: Gate,
}

/// The outer error says that there is no such deployment.
async fn read_ledger(session: &Session, name: &str) -> Result<Result<Vec<Known>, Failure>, String> {
    match Table::new(session.config(), name).known(None).await {
        Err(failure) if failure.kind == FailureKind::NotFound => Err(format!(
            "there is no deployment {} in {}; pass --stack and --region",
            code(name),
            code(session.region())
        )),
        known => Ok(known),
    }
}

pub async fn examine(
    accounts: &Accounts,
    name: &str,
    send_test_alert: bool,
) -> Result<Vec<Check>, String> {
    let session = &*accounts.own;
    let doctor = Doctor {
        session,
        name,
        gate: Gate::new(4),
    };
    let known = read_ledger(session, name).await?;
    let home = iam_home_region(&session.partition);
    let own = known
        .iter()
        .flatten()
        .filter(|known| known.account == session.account);
    let with_clusters = own
        .filter(|known| known.is_cluster())
        .map(|known| known.region.as_str());
    let regions: BTreeSet<&str> = with_clusters.chain([session.region(), home]).collect();

    let mut checks = Vec::new();
    for region in regions {
        checks.push(check(
            format!("trail in {region}"),
            doctor.trail(region, region == home).await,
        ));
        let what = if region == session.region() {
            "event rule"
        } else {
            "forwarder"
        };
        checks.push(check(
            format!("{what} in {region}"),
            doctor.rule(region, region == home).await,
        ));
    }
    checks.push(check(
        "last sweep",
        known.clone().map(|known| last_sweep(&known)),
    ));
    checks.push(check("cluster grants", known.map(|known| grants(&known))));
    checks.push(check("dead-letter queue", doctor.dead_letters().await));
    checks.push(check("subscribers", doctor.subscribers().await));
    if send_test_alert {
        let sent = Topics::new(session, None, Some(doctor.alerts_topic()))
            .send(&Alert::test(&session.account))
            .await;
        checks.push(check(
            "test alert",
            sent.map(|()| Ok("sent; see that it arrives".to_owned())),
        ));
    }
    Ok(checks)
}

/// What removing the deployment leaves behind in clusters.
pub async fn list_grants(session: &Session, name: &str) -> Result<String, String> {
    let known = read_ledger(session, name)
        .await?
        .map_err(|failure| failure.to_string())?;
    let granted = known
        .iter()
        .filter(|known| known.is_cluster() && known.read_before);
    let commands: String = granted
        .map(|k| {
            format!(
                "{}\n",
                Commands::new(AccountId {
                    partition: &session.partition,
                    number: &k.account
                })
                .revoke_readers(ClusterId {
                    region: &k.region,
                    name: &k.cluster
                })
            )
        })
        .collect();
    Ok(match commands.is_empty() {
        true => "# No cluster has let the auditor read aws-auth.\n".to_owned(),
        false => format!(
            "# These clusters let the auditor read aws-auth. Also remove its access entry or aws-auth row in each.\n{commands}"
        ),
    })
}

fn last_sweep(known: &[Known]) -> Result<String, String> {
    let sweeps: Vec<&Known> = known
        .iter()
        .filter(|known| known.region.is_empty())
        .collect();
    let is_late =
        |known: &&&Known| known.looked + SignedDuration::from_mins(130) < Timestamp::now();
    let late: Vec<&String> = sweeps
        .iter()
        .filter(is_late)
        .map(|known| &known.account)
        .collect();
    match sweeps.iter().map(|known| known.looked).max() {
        None => Err(
            "none has finished; the first starts a minute after deployment, so if this lasts read the function's logs"
                .into(),
        ),
        Some(_) if !late.is_empty() => {
            Err(format!("none in two hours for {}; check the member role and the function's logs", codes(late)))
        }
        Some(newest) => Ok(format!("{}, most recently at {newest:.0}", count(sweeps.len(), "account"))),
    }
}

fn grants(known: &[Known]) -> Result<String, String> {
    let watched: Vec<&Known> = known
        .iter()
        .filter(|known| known.aws_auth.is_some())
        .collect();
    let closed = watched.iter().filter_map(|k| {
        Some(format!(
            "{}/{}/{} ({})",
            k.account,
            k.region,
            k.cluster,
            k.aws_auth.as_ref()?.strip_prefix("failed: ")?
        ))
    });
    match closed.collect::<Vec<_>>().as_slice() {
        [] if known.is_empty() => Err("none can be checked before the first sweep".to_owned()),
        [] => Ok(format!(
            "aws-auth is readable in {}",
            count(watched.len(), "cluster")
        )),
        closed => Err(format!(
            "aws-auth is unreadable in {}; for a 401 or 403 run `eks-role-auditor grant`",
            codes(closed)
        )),
    }
}

impl Doctor<'_> {
    fn arn(&self, service: &str, resource: &str) -> String {
        format!(
            "arn:{}:{service}:{}:{}:{resource}",
            self.session.partition,
            self.session.region(),
            self.session.account
        )
    }

    fn alerts_topic(&self) -> String {
        self.arn("sns", &format!("{}-alerts", self.name))
    }

    async fn trail(&self, region: &str, for_iam: bool) -> Verdict {
        let client = aws_sdk_cloudtrail::Client::new(&self.session.config_in(region));
        let trails = self
            .gate
            .call(Call::DescribeTrails, || {
                client.describe_trails().include_shadow_trails(true).send()
            })
            .await?;
        let mut doubt = None;
        for trail in trails
            .trail_list()
            .iter()
            .filter(|trail| !for_iam || trail.include_global_service_events != Some(false))
        {
            match self.records_writes(trail, region).await {
                Ok(true) => {
                    return Ok(Ok(format!(
                        "{} is logging",
                        code(trail.name().unwrap_or_default())
                    )));
                }
                Ok(false) => {}
                Err(failure) => doubt = Some(failure),
            }
        }
        let global = if for_iam {
            ", global services included"
        } else {
            ""
        };
        doubt.map_or(
            Ok(Err(format!(
                "no trail logs write management events{global}, so no API call reaches EventBridge"
            ))),
            Err,
        )
    }

    async fn records_writes(&self, trail: &Trail, region: &str) -> Result<bool, Failure> {
        let client = aws_sdk_cloudtrail::Client::new(
            &self
                .session
                .config_in(trail.home_region().unwrap_or(region)),
        );
        let arn = trail.trail_arn().unwrap_or_default();
        if self
            .gate
            .call(Call::GetTrailStatus, || {
                client.get_trail_status().name(arn).send()
            })
            .await?
            .is_logging
            != Some(true)
        {
            return Ok(false);
        }
        let selectors = self
            .gate
            .call(Call::GetEventSelectors, || {
                client.get_event_selectors().trail_name(arn).send()
            })
            .await?;
        let (basic, advanced) = (
            selectors.event_selectors(),
            selectors.advanced_event_selectors(),
        );
        let by_basic = basic.iter().any(|s| {
            s.include_management_events != Some(false)
                && s.read_write_type != Some(ReadWriteType::ReadOnly)
        });
        let by_advanced = advanced.iter().any(|selector| {
            let is = |field: &str, value: &str| {
                selector
                    .field_selectors
                    .iter()
                    .any(|f| f.field == field && f.equals() == [value])
            };
            is("eventCategory", "Management") && !is("readOnly", "true")
        });
        Ok(by_basic || by_advanced || basic.is_empty() && advanced.is_empty())
    }

    /// Whether an enabled rule on the region's default bus sends API calls to the queue or the auditor's bus.
    async fn rule(&self, region: &str, for_iam: bool) -> Verdict {
        let client = aws_sdk_eventbridge::Client::new(&self.session.config_in(region));
        let is_own = region == self.session.region();
        let target = if is_own {
            self.arn("sqs", self.name)
        } else {
            self.arn("events", &format!("event-bus/{}", self.name))
        };
        let mut token = None;
        loop {
            let list = || {
                client
                    .list_rule_names_by_target()
                    .target_arn(&target)
                    .set_next_token(token.take())
                    .send()
            };
            let page = self.gate.call(Call::ListRuleNamesByTarget, list).await?;
            for name in page.rule_names() {
                let rule = self
                    .gate
                    .call(Call::DescribeRule, || {
                        client.describe_rule().name(name).send()
                    })
                    .await?;
                let is_enabled = rule
                    .state()
                    .is_some_and(|state| state.as_str().starts_with("ENABLED"));
                if is_enabled
                    && rule
                        .event_pattern()
                        .is_some_and(|pattern| pattern.contains("CreateRole"))
                {
                    return Ok(Ok(format!("{} is enabled", code(name))));
                }
            }
            token = page.next_token;
            if token.is_none() {
                let lost = if for_iam {
                    "no role event ever arrives"
                } else {
                    "this region's events do not arrive"
                };
                let remedy = if is_own {
                    "enable it, or deploy again"
                } else {
                    "deploy `infra/member.yaml` there, as `make deploy` does for IAM's region"
                };
                return Ok(Err(format!(
                    "no enabled rule sends events to {}, so {lost}; {remedy}",
                    code(&target)
                )));
            }
        }
    }

    async fn dead_letters(&self) -> Verdict {
        let client = aws_sdk_sqs::Client::new(self.session.config());
        let queue = self
            .gate
            .call(Call::GetQueueUrl, || {
                client
                    .get_queue_url()
                    .queue_name(format!("{}-dead", self.name))
                    .send()
            })
            .await?;
        let request = client
            .get_queue_attributes()
            .set_queue_url(queue.queue_url)
            .attribute_names(QueueAttributeName::ApproximateNumberOfMessages);
        let attributes = self
            .gate
            .call(Call::GetQueueAttributes, || request.send())
            .await?
            .attributes
            .unwrap_or_default();
        Ok(
            match attributes
                .get(&QueueAttributeName::ApproximateNumberOfMessages)
                .filter(|depth| *depth != "0")
            {
                Some(depth) => Err(format!(
                    "it holds {}; the function's logs say why, under `handed back`",
                    count(depth, "message")
                )),
                None => Ok("empty".to_owned()),
            },
        )
    }

    async fn subscribers(&self) -> Verdict {
        let pages = aws_sdk_sns::Client::new(self.session.config())
            .list_subscriptions_by_topic()
            .topic_arn(self.alerts_topic())
            .into_paginator();
        let all = self
            .gate
            .list(Call::ListSubscriptionsByTopic, pages.send(), |page| {
                page.subscriptions.unwrap_or_default()
            })
            .await?;
        let confirmed = all.iter().filter(|subscription| {
            subscription
                .subscription_arn()
                .is_some_and(|arn| arn.starts_with("arn:"))
        });
        Ok(match confirmed.filter_map(|subscription| subscription.protocol()).collect::<BTreeSet<_>>() {
            protocols if !protocols.is_empty() => Ok(format!("alerts go out by {}", codes(protocols))),
            _ if all.is_empty() => {
                Err("nobody subscribes to the alerts topic; set the Slack or email parameters".to_owned())
            }
            _ => Err("the alerts topic's subscriptions are unconfirmed; follow the link in SNS's email".to_owned()),
        })
    }
}

pub fn exit_code(checks: &[Check]) -> u8 {
    let any = |state| checks.iter().any(|check| check.state == state);
    if any(State::Problem) {
        1
    } else {
        3 * u8::from(any(State::Unknown))
    }
}

pub fn render(checks: &[Check], format: Format) -> String {
    let word = |state| match state {
        State::Ok => "ok",
        State::Problem => "PROBLEM",
        State::Unknown => "unknown",
    };
    match format {
        Format::Json | Format::Sarif => {
            report::json(&serde_json::json!({"version": 1, "checks": checks}))
        }
        Format::Markdown => checks
            .iter()
            .map(|c| format!("- **{}** {}: {}\n", word(c.state), c.name, c.detail))
            .collect(),
        Format::Text => checks
            .iter()
            .map(|c| {
                format!(
                    "{:8} {:28} {}\n",
                    word(c.state),
                    visible(&c.name),
                    wrap(&c.detail, 70, &" ".repeat(38))
                )
            })
            .collect(),
    }
}
