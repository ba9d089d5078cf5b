//! The one Kubernetes request: `GET` of aws-auth, with a presigned EKS token, against the cluster's own CA.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign,
};
use aws_sigv4::sign::v4;
use aws_smithy_http_client::Connector;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use http_body_util::{BodyExt, Limited};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::core::aws_auth::{MAX_BYTES, is_mapping_key};
use crate::core::model::{Call, ConfigMap, Failure, FailureKind, dns_suffix};
use crate::core::text::shorten;
use crate::io::aws::{Session, causes, http};

const ATTEMPTS: u32 = 5;
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

pub struct Endpoint<'a> {
    pub cluster: &'a str,
    pub region: &'a str,
    pub url: &'a str,
    /// Base64 of PEM.
    pub authority: &'a str,
    pub private: bool,
}

fn failed(kind: FailureKind, message: impl Into<String>) -> Failure {
    Failure::new(Call::GetAwsAuth, kind, message)
}

impl Endpoint<'_> {
    pub async fn aws_auth(&self, session: &Session) -> Result<ConfigMap, Failure> {
        let connector = STANDARD
            .decode(self.authority)
            .ok()
            .and_then(|pem| http::trusting_only(&pem));
        let Some(connector) = connector.filter(|_| self.url.starts_with("https://")) else {
            return Err(failed(
                FailureKind::Other,
                "EKS gives no HTTPS endpoint with a usable certificate authority",
            ));
        };
        let token = self.token(&session.credentials().await?, &session.partition);
        let token =
            token.ok_or_else(|| failed(FailureKind::Other, "the token could not be signed"))?;
        let mut attempt = 1;
        let (status, body) = loop {
            let silent =
                |_| self.unreachable(&format!("no answer in {} seconds", http::SILENCE.as_secs()));
            let (status, body) = tokio::time::timeout(http::SILENCE, self.get(&connector, &token))
                .await
                .map_err(silent)??;
            if attempt == ATTEMPTS || status != 429 && status < 500 {
                break (status, body);
            }
            tokio::time::sleep(Duration::from_millis(fastrand::u64(50..=100) << attempt)).await;
            attempt += 1;
        };
        let kind = match status {
            200 if body["kind"] == "ConfigMap" => return Ok(config_map(&body)),
            // Only the API server's own word counts as "absent", not that of a proxy in front of it.
            404 if body["reason"] == "NotFound" => FailureKind::NotFound,
            401 => FailureKind::Unauthorized,
            403 => FailureKind::Denied,
            429 => FailureKind::Throttled,
            _ => FailureKind::Other,
        };
        let caller = if matches!(status, 401 | 403) {
            session.principal().await
        } else {
            None
        };
        let message = shorten(
            body["message"].as_str().unwrap_or("an unexpected answer"),
            500,
        );
        Err(Failure {
            caller,
            ..failed(kind, format!("HTTP {status}: {message}"))
        })
    }

    fn unreachable(&self, why: &str) -> Failure {
        failed(
            FailureKind::Unreachable,
            format!(
                "{}endpoint {}: {why}",
                if self.private { "private " } else { "" },
                self.url
            ),
        )
    }

    async fn get(&self, connector: &Connector, token: &str) -> Result<(u16, Value), Failure> {
        let url = format!(
            "{}/api/v1/namespaces/kube-system/configmaps/aws-auth",
            self.url.trim_end_matches('/')
        );
        let mut request =
            HttpRequest::get(url).map_err(|error| self.unreachable(&causes(&error)))?;
        request
            .headers_mut()
            .insert("authorization", format!("Bearer {token}"));
        request.headers_mut().insert(
            "user-agent",
            concat!("eks-role-auditor/", env!("CARGO_PKG_VERSION")),
        );
        let response = connector
            .call(request)
            .await
            .map_err(|error| self.unreachable(&causes(&error)))?;
        let status = response.status().as_u16();
        // Beside its data, the object holds annotations and JSON's escapes.
        let body = Limited::new(response.into_body(), 8 * MAX_BYTES)
            .collect()
            .await;
        let body = body
            .map_err(|error| failed(FailureKind::Other, error.to_string()))?
            .to_bytes();
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    }

    /// A presigned `GetCallerIdentity` that the cluster's authenticator sends to STS.
    fn token(&self, credentials: &Credentials, partition: &str) -> Option<String> {
        let mut url = format!(
            "https://sts.{}.{}/?Action=GetCallerIdentity&Version=2011-06-15",
            self.region,
            dns_suffix(partition)
        );
        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(Duration::from_secs(60));
        let identity = credentials.clone().into();
        let signer = v4::SigningParams::builder()
            .identity(&identity)
            .region(self.region)
            .name("sts");
        let params = signer
            .time(SystemTime::now())
            .settings(settings)
            .build()
            .ok()?
            .into();
        let headers = std::iter::once(("x-k8s-aws-id", self.cluster));
        let request =
            SignableRequest::new("GET", url.clone(), headers, SignableBody::Bytes(&[])).ok()?;
        for (name, value) in sign(request, &params).ok()?.output().params() {
            url += &format!("&{name}={}", utf8_percent_encode(value, UNRESERVED));
        }
        Some(format!("k8s-aws-v1.{}", URL_SAFE_NO_PAD.encode(url)))
    }
}

fn config_map(object: &Value) -> ConfigMap {
    let data = object["data"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| is_mapping_key(key));
    let fields = object["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    let managers = fields
        .filter(|field| field["fieldsV1"].is_null() || !field["fieldsV1"]["f:data"].is_null());
    ConfigMap {
        data: data
            .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
            .collect(),
        managers: managers
            .filter_map(|field| field["manager"].as_str())
            .map(str::to_owned)
            .collect(),
    }
}
