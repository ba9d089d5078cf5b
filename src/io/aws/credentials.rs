//! One cache of credentials for each account, which the SDK's clients and the Kubernetes token share.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use tokio::sync::Mutex;

use super::gate::{causes, failure};
use crate::core::model::{Call, Failure, FailureKind};

/// Credentials that lapse sooner than this are renewed.
const MARGIN: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub enum Origin {
    Chain(SharedCredentialsProvider),
    /// The role with this ARN.
    Assumed(aws_sdk_sts::Client, String),
}

/// The SDK prefers keys in the environment even to a profile that was asked for by name. The AWS CLI does not, and an
/// audit of the wrong account looks clean.
pub fn profile_first(
    profile: &str,
    config: &SdkConfig,
    rest: SharedCredentialsProvider,
) -> SharedCredentialsProvider {
    let settings = ProviderConfig::without_region()
        .with_region(config.region().cloned())
        .with_http_client(super::http::shared_client());
    let own = ProfileFileCredentialsProvider::builder()
        .configure(&settings)
        .profile_name(profile)
        .build();
    SharedCredentialsProvider::new(
        CredentialsProviderChain::first_try("profile", own).or_else("default", rest),
    )
}

#[derive(Debug, Clone)]
pub struct Cached(Arc<(Origin, Mutex<Option<Credentials>>)>);

impl Cached {
    pub fn new(origin: Origin) -> Self {
        Self(Arc::new((origin, Mutex::new(None))))
    }

    pub async fn get(&self) -> Result<Credentials, Failure> {
        let (origin, held) = &*self.0;
        let mut held = held.lock().await;
        let is_fresh = |credentials: &&Credentials| {
            credentials
                .expiry()
                .is_none_or(|end| end > SystemTime::now() + MARGIN)
        };
        match held.as_ref().filter(is_fresh) {
            Some(credentials) => Ok(credentials.clone()),
            None => Ok(held.insert(Box::pin(origin.fetch()).await?).clone()),
        }
    }
}

impl Origin {
    async fn fetch(&self) -> Result<Credentials, Failure> {
        match self {
            Self::Chain(chain) => chain.provide_credentials().await.map_err(|error| {
                Failure::new(Call::Credentials, FailureKind::Other, causes(&error))
            }),
            Self::Assumed(sts, role) => {
                let assumed = sts
                    .assume_role()
                    .role_arn(role)
                    .role_session_name("eks-role-auditor")
                    .send()
                    .await;
                let keys = assumed
                    .map_err(|error| failure(Call::AssumeRole, &error))?
                    .credentials;
                let keys = keys.ok_or_else(|| {
                    Failure::new(
                        Call::AssumeRole,
                        FailureKind::Other,
                        "the answer holds no credentials",
                    )
                })?;
                let expiry = SystemTime::try_from(keys.expiration).ok();
                Ok(Credentials::new(
                    keys.access_key_id,
                    keys.secret_access_key,
                    Some(keys.session_token),
                    expiry,
                    "member role",
                ))
            }
        }
    }
}

impl ProvideCredentials for Cached {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async {
            self.get().await.map_err(CredentialsError::provider_error)
        })
    }
}
