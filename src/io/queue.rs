//! Work that the function sends itself.

use aws_sdk_sqs::Client;
use jiff::SignedDuration;
use serde_json::json;

use crate::core::model::{Call, Failure};
use crate::core::trigger::{WORK_VERSION, Work};
use crate::io::aws::Gate;

/// Lambda cuts a chain of invocations at about 16.
const MOST_HOPS: u8 = 12;
const MOST_DELAY_SECONDS: f64 = 900.0;

pub struct Queue {
    client: Client,
    url: String,
    gate: Gate,
}

impl Queue {
    pub fn new(config: &aws_config::SdkConfig, url: &str) -> Self {
        Self {
            client: Client::new(config),
            url: url.to_owned(),
            gate: Gate::new(16),
        }
    }

    /// Sends the work one hop further. At the cap it is left to the next sweep.
    pub async fn send(&self, work: Work, delay: SignedDuration) -> Result<(), Failure> {
        if work.hops >= MOST_HOPS {
            tracing::warn!(
                account = work.account,
                "the hop cap is reached; the next sweep takes over"
            );
            return Ok(());
        }
        let mut body = json!(Work {
            version: WORK_VERSION,
            hops: work.hops + 1,
            ..work
        });
        body["action"] = json!("work");
        let seconds = delay.as_secs_f64().ceil().clamp(0.0, MOST_DELAY_SECONDS) as i32;
        let send = self
            .client
            .send_message()
            .queue_url(&self.url)
            .message_body(body.to_string())
            .delay_seconds(seconds);
        self.gate
            .call(Call::SendMessage, || send.send())
            .await
            .map(drop)
    }
}
