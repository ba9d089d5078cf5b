//! Publishes notices to the two SNS topics.

use aws_sdk_sns::Client;
use aws_sdk_sns::types::MessageAttributeValue;
use serde_json::json;

use crate::core::ledger::{Audience, Notice, Outlet, Place, Status};
use crate::core::model::{Call, Failure};
use crate::core::notify::Alert;
use crate::io::aws::{Gate, Session};

pub struct Topics {
    client: Client,
    gate: Gate,
    partition: String,
    findings: Option<String>,
    alerts: Option<String>,
}

impl Topics {
    pub fn new(session: &Session, findings: Option<String>, alerts: Option<String>) -> Self {
        Self {
            client: Client::new(session.config()),
            gate: Gate::new(8),
            partition: session.partition.clone(),
            findings,
            alerts,
        }
    }

    pub fn audiences(&self) -> Vec<Audience> {
        self.findings
            .iter()
            .map(|_| Audience::Programs)
            .chain(self.alerts.iter().map(|_| Audience::People))
            .collect()
    }

    pub async fn send(&self, alert: &Alert) -> Result<(), Failure> {
        let message =
            json!({"default": alert.email, "https": alert.notification().to_string()}).to_string();
        let publish = self
            .client
            .publish()
            .set_topic_arn(self.alerts.clone())
            .subject(&alert.subject)
            .message_structure("json");
        self.gate
            .call(Call::Publish, || publish.message(message).send())
            .await
            .map(drop)
    }
}

impl Outlet for Topics {
    async fn publish(&self, notice: &Notice) -> Result<(), Failure> {
        let finding = &notice.finding;
        let status = match notice.status {
            Status::Opened => "opened",
            Status::Changed | Status::Reminder => "changed",
            Status::Resolved(_) => "resolved",
        };
        let mut message = json!({"version": 1, "status": status, "finding": finding});
        if let Status::Resolved(reason) = notice.status {
            message["reason"] = json!(reason);
        }
        if notice.flapping {
            message["flapping"] = json!(true);
        }
        let severity = finding.severity.to_string();
        let always = [
            ("status", status),
            ("rule", finding.rule.as_str()),
            ("severity", &severity),
        ];
        let places = [
            ("account", &finding.account),
            ("region", &finding.region),
            ("cluster", &finding.cluster),
        ];
        let attributes = always.into_iter().chain(
            places
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.as_deref()?))),
        );
        let attributes = attributes.filter_map(|(name, value)| {
            Some((
                name.to_owned(),
                MessageAttributeValue::builder()
                    .data_type("String")
                    .string_value(value)
                    .build()
                    .ok()?,
            ))
        });
        let publish = self
            .client
            .publish()
            .set_topic_arn(self.findings.clone())
            .set_message_attributes(Some(attributes.collect()));
        self.gate
            .call(Call::Publish, || {
                publish.message(message.to_string()).send()
            })
            .await?;
        tracing::info!(
            status,
            rule = finding.rule.as_str(),
            finding = finding.id,
            cluster = finding.cluster,
            "published"
        );
        Ok(())
    }

    async fn alert(&self, place: &Place, notices: &[Notice]) -> Result<(), Failure> {
        self.send(&Alert::new(&self.partition, place, notices))
            .await
    }
}
