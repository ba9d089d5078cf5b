//! Makes the auditor's one request to Kubernetes, which gets the aws-auth ConfigMap.
//!
//! The request carries an EKS token, and trusts only the cluster's own certificate authority.

mod response;
mod token;

use std::time::Duration;

use aws_smithy_http_client::Connector;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http_body_util::{BodyExt, Limited};
use response::Response;
use tokio::time::{sleep, timeout};

use crate::core::aws_auth::MAX_BYTES;
use crate::core::model::{Call, ConfigMap, Failure, FailureKind};
use crate::io::aws::{Session, causes, http};

const AWS_AUTH_PATH: &str = "/api/v1/namespaces/kube-system/configmaps/aws-auth";
const USER_AGENT: &str = concat!("eks-role-auditor/", env!("CARGO_PKG_VERSION"));
const MAX_ATTEMPTS: u32 = 5;
/// Beside the ConfigMap's data, a response holds annotations and JSON's escapes.
const MAX_RESPONSE_BYTES: usize = 8 * MAX_BYTES;

/// A cluster's Kubernetes API, as EKS describes it.
pub struct Endpoint<'a> {
    pub cluster: &'a str,
    pub region: &'a str,
    pub url: &'a str,
    /// Certificates in PEM, encoded once more in Base64.
    pub certificate_authority: &'a str,
    /// Whether it can be reached only from the cluster's own network.
    pub is_private: bool,
}

impl Endpoint<'_> {
    pub async fn aws_auth(&self, session: &Session) -> Result<ConfigMap, Failure> {
        let Some(connector) = self.connector() else {
            return Err(failure(
                FailureKind::Other,
                "EKS gives no HTTPS endpoint with a usable certificate authority",
            ));
        };
        let token = self.token(session).await?;
        let response = self.get_with_retries(&connector, &token).await?;
        if let Some(config_map) = response.config_map() {
            return Ok(config_map);
        }
        let mut refusal = failure(response.failure_kind(), response.failure_message());
        // The fix is to grant access, and for that it must name the principal that was refused.
        if let FailureKind::Unauthorized | FailureKind::Denied = refusal.kind {
            refusal.caller = session.principal().await;
        }
        Err(refusal)
    }

    fn connector(&self) -> Option<Connector> {
        if !self.url.starts_with("https://") {
            return None;
        }
        let pem = STANDARD.decode(self.certificate_authority).ok()?;
        http::trusting_only(&pem)
    }

    async fn token(&self, session: &Session) -> Result<String, Failure> {
        let credentials = session.credentials().await?;
        token::for_endpoint(self, &session.partition, credentials)
            .ok_or_else(|| failure(FailureKind::Other, "the token could not be signed"))
    }

    /// Tries again when the server is busy or broken, but not when it gives no response at all.
    async fn get_with_retries(
        &self,
        connector: &Connector,
        token: &str,
    ) -> Result<Response, Failure> {
        let mut attempt = 1;
        loop {
            let Ok(result) = timeout(http::MAX_SILENCE, self.get(connector, token)).await else {
                let seconds = http::MAX_SILENCE.as_secs();
                return Err(self.unreachable(&format!("no answer in {seconds} seconds")));
            };
            let response = result?;
            if attempt == MAX_ATTEMPTS || !response.is_worth_retrying() {
                return Ok(response);
            }
            sleep(backoff_after(attempt)).await;
            attempt += 1;
        }
    }

    async fn get(&self, connector: &Connector, token: &str) -> Result<Response, Failure> {
        let url = format!("{}{AWS_AUTH_PATH}", self.url.trim_end_matches('/'));
        let mut request =
            HttpRequest::get(url).map_err(|error| self.unreachable(&causes(&error)))?;
        let headers = request.headers_mut();
        headers.insert("authorization", format!("Bearer {token}"));
        headers.insert("user-agent", USER_AGENT);

        let response = connector
            .call(request)
            .await
            .map_err(|error| self.unreachable(&causes(&error)))?;
        let status = response.status().as_u16();
        let body = Limited::new(response.into_body(), MAX_RESPONSE_BYTES)
            .collect()
            .await
            .map_err(|error| failure(FailureKind::Other, error.to_string()))?;
        Ok(Response::new(status, &body.to_bytes()))
    }

    fn unreachable(&self, why: &str) -> Failure {
        let what = if self.is_private {
            "private endpoint"
        } else {
            "endpoint"
        };
        failure(
            FailureKind::Unreachable,
            format!("{what} {}: {why}", self.url),
        )
    }
}

/// A random wait of 100 to 200 ms after the first attempt, and twice as long after each further
/// one.
fn backoff_after(attempt: u32) -> Duration {
    Duration::from_millis(fastrand::u64(50..=100)) * 2_u32.pow(attempt)
}

fn failure(kind: FailureKind, message: impl Into<String>) -> Failure {
    Failure::new(Call::GetAwsAuth, kind, message)
}
