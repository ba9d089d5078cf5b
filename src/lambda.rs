//! The binary as a Lambda function.

use std::cell::{Cell, OnceCell};
use std::io::{Write, stdout};
use std::time::SystemTime;

use jiff::Timestamp;
use lambda_runtime::{Context, Diagnostic, LambdaEvent, service_fn};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tracing::Instrument;

use crate::core::config::Config;
use crate::core::trigger;
use crate::io::aws::Connection;
use crate::io::logging::log_filter;
use crate::io::monitor::{Error, Monitor, Settings, Tally};

/// Serves invocations until Lambda ends the process.
pub async fn run() -> Result<(), lambda_runtime::Error> {
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_span_list(false)
        .with_target(false)
        .with_env_filter(log_filter("info"))
        .init();
    let settings = Settings::from_environment(None)?;
    warn_of_expired_suppressions(&settings.config);
    let connection = Connection::open(None, None).await?;
    let function = Function {
        parts: Cell::new(Some((settings, connection))),
        monitor: OnceCell::new(),
    };
    lambda_runtime::run(service_fn(|event| function.invoke(event))).await
}

fn warn_of_expired_suppressions(config: &Config) {
    for suppression in &config.suppress {
        if suppression.has_expired(Timestamp::now()) {
            tracing::warn!("{} has expired", suppression.name());
        }
    }
}

/// What the process keeps between invocations.
///
/// The monitor is made during the first one. That brings the function's own ARN, which tells the
/// account and partition and so saves a call to STS.
struct Function {
    /// What the monitor will be made from.
    parts: Cell<Option<(Settings, Connection)>>,
    monitor: OnceCell<Monitor>,
}

impl Function {
    async fn invoke(&self, event: LambdaEvent<Value>) -> Result<Box<RawValue>, Diagnostic> {
        let LambdaEvent { payload, context } = event;
        let tally = Tally::default();
        let span = tracing::info_span!("invocation", request_id = context.request_id);
        let answer = Box::pin(self.answer(payload, &context, &tally))
            .instrument(span)
            .await;
        emit_metrics(&context.env_config.function_name, &tally);
        answer.map_err(|error| {
            tracing::error!(request_id = context.request_id, kind = error.name(), %error, "failed");
            Diagnostic {
                error_type: error.name().to_owned(),
                error_message: error.to_string(),
            }
        })
    }

    async fn answer(
        &self,
        payload: Value,
        context: &Context,
        tally: &Tally,
    ) -> Result<Box<RawValue>, Error> {
        let monitor = self.monitor(&context.invoked_function_arn)?;
        let time_left = context
            .deadline()
            .duration_since(SystemTime::now())
            .unwrap_or_default();
        let payload = trigger::parse(payload)?;
        monitor.handle(payload, time_left, tally).await?.into_json()
    }

    fn monitor(&self, function_arn: &str) -> Result<&Monitor, Error> {
        if let Some((settings, connection)) = self.parts.take() {
            let accounts = connection.belonging_to(function_arn, settings.member_role.clone());
            return Ok(self
                .monitor
                .get_or_init(|| Monitor::new(settings, accounts)));
        }
        self.monitor
            .get()
            .ok_or_else(|| Error::Request("the function did not start".into()))
    }
}

/// Writes one line in CloudWatch's embedded metric format, if there is anything to count.
fn emit_metrics(function_name: &str, tally: &Tally) {
    let mut line = json!({"FunctionName": function_name});
    let mut metrics = Vec::new();
    for (name, count) in [
        ("Sweeps", tally.sweeps.get()),
        ("FindingsOpened", tally.opened.get()),
        ("RecordsHandedBack", tally.failed_records.get()),
    ] {
        if count > 0 {
            line[name] = json!(count);
            metrics.push(json!({"Name": name, "Unit": "Count"}));
        }
    }
    if metrics.is_empty() {
        return;
    }
    line["_aws"] = json!({
        "Timestamp": Timestamp::now().as_millisecond(),
        "CloudWatchMetrics": [{
            "Namespace": "EksRoleAuditor",
            "Dimensions": [["FunctionName"]],
            "Metrics": metrics,
        }],
    });
    // Losing a metric is no reason to fail the invocation.
    let _ = writeln!(stdout(), "{line}");
}
