//! The binary as a Lambda function.

use std::cell::OnceCell;
use std::io::Write;
use std::time::SystemTime;

use lambda_runtime::{Diagnostic, LambdaEvent, service_fn};
use serde_json::{Value, json};
use tracing_subscriber::EnvFilter;

use crate::core::trigger;
use crate::io::aws::Connection;
use crate::io::monitor::{Error, Monitor, Settings, Tally};

/// Only this crate logs unless `RUST_LOG` says otherwise: the SDK's debug output holds request bodies.
pub fn log_filter(level: &str) -> EnvFilter {
    EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| EnvFilter::new(format!("eks_role_auditor={level}")))
}

pub async fn run() -> Result<(), lambda_runtime::Error> {
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_span_list(false)
        .with_target(false)
        .with_env_filter(log_filter("info"))
        .init();
    let settings = Settings::from_environment(None)?;
    for suppression in settings
        .config
        .suppress
        .iter()
        .filter(|s| s.has_expired(jiff::Timestamp::now()))
    {
        tracing::warn!("{} has expired", suppression.name());
    }
    let parts = std::cell::Cell::new(Some((settings, Connection::open(None, None).await?)));
    let monitor = OnceCell::new();
    let handle =
        async |event: LambdaEvent<Value>| {
            let context = event.context;
            // The function's own ARN tells the account and partition, which saves a call to STS.
            if let Some((settings, connection)) = parts.take() {
                let accounts = connection
                    .belonging_to(&context.invoked_function_arn, settings.member_role.clone());
                monitor.get_or_init(|| Monitor::new(settings, accounts));
            }
            let tally = Tally::default();
            let work = async {
                let monitor = monitor
                    .get()
                    .ok_or_else(|| Error::Request("the function did not start".into()))?;
                let time_left = context
                    .deadline()
                    .duration_since(SystemTime::now())
                    .unwrap_or_default();
                monitor
                    .handle(trigger::parse(event.payload)?, time_left, &tally)
                    .await?
                    .into_json()
            };
            let span = tracing::info_span!("invocation", request_id = context.request_id);
            let answer = tracing::Instrument::instrument(Box::pin(work), span).await;
            emit_metrics(&context.env_config.function_name, &tally);
            answer.map_err(|error| {
            tracing::error!(request_id = context.request_id, kind = error.name(), %error, "failed");
            Diagnostic { error_type: error.name().to_owned(), error_message: error.to_string() }
        })
        };
    lambda_runtime::run(service_fn(&handle)).await
}

/// One line in CloudWatch's embedded metric format, if there is anything to count.
fn emit_metrics(function: &str, tally: &Tally) {
    let all = [
        ("Sweeps", &tally.sweeps),
        ("FindingsOpened", &tally.opened),
        ("RecordsHandedBack", &tally.failed_records),
    ];
    let counts: Vec<_> = all
        .into_iter()
        .map(|(name, count)| (name, count.get()))
        .filter(|&(_, count)| count > 0)
        .collect();
    if counts.is_empty() {
        return;
    }
    let metrics: Vec<Value> = counts
        .iter()
        .map(|(name, _)| json!({"Name": name, "Unit": "Count"}))
        .collect();
    let directive = json!({"Namespace": "EksRoleAuditor", "Dimensions": [["FunctionName"]], "Metrics": metrics});
    let mut line = json!({"_aws": {"Timestamp": jiff::Timestamp::now().as_millisecond(), "CloudWatchMetrics": [directive]}, "FunctionName": function});
    counts
        .into_iter()
        .for_each(|(name, count)| line[name] = json!(count));
    let _ = writeln!(std::io::stdout(), "{line}");
}
