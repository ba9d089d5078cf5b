//! HTTP connections. All of them honour `HTTPS_PROXY` and `NO_PROXY`.

use std::sync::OnceLock;
use std::time::Duration;

use aws_smithy_async::rt::sleep::TokioSleep;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_http_client::{Connector, ConnectorBuilder};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
    SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

/// How long an endpoint may say nothing.
pub const SILENCE: Duration = Duration::from_secs(5);

fn builder(settings: HttpConnectorSettings) -> ConnectorBuilder {
    Connector::builder()
        .sleep_impl(TokioSleep::new())
        .connector_settings(settings)
        .proxy_config(ProxyConfig::from_env())
}

/// The SDK's own client reads the system's root certificates as soon as it is made. This one does at the first
/// HTTPS request, so an event that needs no call never pays for them.
pub fn shared_client() -> SharedHttpClient {
    let pools = std::sync::Mutex::new(std::collections::HashMap::new());
    http_client_fn(move |settings, _| {
        let new = || {
            SharedHttpConnector::new(Lazy {
                settings: settings.clone(),
                plain: OnceLock::new(),
                tls: OnceLock::new(),
            })
        };
        let mut pools = pools
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        pools
            .entry((settings.connect_timeout(), settings.read_timeout()))
            .or_insert_with(new)
            .clone()
    })
}

#[derive(Debug)]
struct Lazy {
    settings: HttpConnectorSettings,
    plain: OnceLock<Connector>,
    tls: OnceLock<Connector>,
}

impl HttpConnector for Lazy {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        // Plain HTTP is for instance metadata, container credentials and emulators, which no proxy reaches.
        let plain = || {
            builder(self.settings.clone())
                .proxy_config(ProxyConfig::disabled())
                .build_http()
        };
        let tls = || {
            builder(self.settings.clone())
                .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
                .build()
        };
        if request.uri().starts_with("http://") {
            self.plain.get_or_init(plain)
        } else {
            self.tls.get_or_init(tls)
        }
        .call(request)
    }
}

/// A connector that trusts these certificates and no others, or `None` if they are not certificates.
pub fn trusting_only(pem: &[u8]) -> Option<Connector> {
    // The connector panics on a certificate that rustls refuses, so each is tried here first.
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(pem) {
        roots.add(certificate.ok()?).ok()?;
    }
    let context = TlsContext::builder()
        .with_trust_store(TrustStore::empty().with_pem_certificate(pem))
        .build()
        .ok()?;
    let builder =
        builder(HttpConnectorSettings::default()).tls_provider(Provider::Rustls(CryptoMode::AwsLc));
    (!roots.is_empty()).then(|| builder.tls_context(context).build())
}
