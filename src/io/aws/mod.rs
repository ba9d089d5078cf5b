//! Sessions with AWS accounts: configuration, credentials, transport and the limits on calls.

mod credentials;
mod gate;
pub mod http;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use credentials::{Cached, Origin};
pub use gate::{Gate, causes};

use crate::core::model::{Arn, Call, Failure, is_region, role_arn};
use crate::core::text::code;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("no AWS region: pass --region, set AWS_REGION, or set a region in your AWS profile")]
    NoRegion,
    #[error("there is no AWS profile {}; `aws configure list-profiles` lists them", code(.0))]
    NoProfile(String),
    #[error("{} is not the name of an AWS region", code(.0))]
    BadRegion(String),
    #[error(
        "no usable AWS credentials: pass --profile or set AWS_PROFILE (after `aws sso login`, if it uses that), or set \
         AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. `eks-role-auditor demo` needs none.\n  {0}"
    )]
    NoCredentials(String),
    #[error("AWS did not accept the credentials, or could not be reached: {0}")]
    Refused(Failure),
}

/// The SDK's configuration, before anything has been asked of AWS.
pub struct Connection {
    config: SdkConfig,
    credentials: Cached,
}

impl Connection {
    pub async fn open(profile: Option<&str>, region: Option<&str>) -> Result<Self, StartError> {
        let retries = RetryConfig::standard()
            .with_max_attempts(8)
            .with_initial_backoff(Duration::from_millis(100));
        // A page of GetAccountAuthorizationDetails can take IAM many seconds.
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(http::SILENCE)
            .operation_timeout(Duration::from_secs(60));
        let mut loader = aws_config::defaults(BehaviorVersion::latest())
            .http_client(http::shared_client())
            .retry_config(retries.with_max_backoff(Duration::from_secs(3)))
            .timeout_config(timeouts.build())
            .identity_cache(IdentityCache::no_cache());
        if let Some(profile) = profile {
            // Files that do not parse are the credential provider's to report.
            let (fs, env, files) = Default::default();
            if aws_config::profile::load(&fs, &env, &files, None)
                .await
                .is_ok_and(|all| all.get_profile(profile).is_none())
            {
                return Err(StartError::NoProfile(profile.to_owned()));
            }
            loader = loader.profile_name(profile);
        }
        if let Some(region) = region {
            loader = loader.region(Region::new(region.to_owned()));
        }
        let config = loader.load().await;
        let region = config.region().ok_or(StartError::NoRegion)?.to_string();
        if !is_region(&region) {
            return Err(StartError::BadRegion(region));
        }
        let mut chain = config
            .credentials_provider()
            .ok_or(StartError::NoCredentials(String::new()))?;
        if let Some(profile) = profile {
            chain = credentials::profile_first(profile, &config, chain);
        }
        Ok(Self::with(&config, Origin::Chain(chain)))
    }

    fn with(config: &SdkConfig, origin: Origin) -> Self {
        let credentials = Cached::new(origin);
        let config = config
            .to_builder()
            .credentials_provider(SharedCredentialsProvider::new(credentials.clone()))
            .build();
        Self {
            config,
            credentials,
        }
    }

    async fn caller(&self) -> Result<String, Failure> {
        let sts = aws_sdk_sts::Client::new(&self.config);
        let identity = Gate::new(1)
            .call(Call::GetCallerIdentity, || sts.get_caller_identity().send())
            .await?;
        Ok(identity.arn.unwrap_or_default())
    }

    /// Asks AWS whose credentials these are.
    pub async fn identify(self, member_role: Option<String>) -> Result<Accounts, StartError> {
        self.credentials
            .get()
            .await
            .map_err(|failure| StartError::NoCredentials(failure.message))?;
        let arn = self.caller().await.map_err(StartError::Refused)?;
        Ok(self.belonging_to(&arn, member_role))
    }

    /// Takes the account and partition from any ARN of the account.
    pub fn belonging_to(self, arn: &str, member_role: Option<String>) -> Accounts {
        let (partition, account) =
            Arn::parse(arn).map_or(("aws", ""), |arn| (arn.partition, arn.account));
        Accounts {
            own: Rc::new(Session::new(self, partition, account)),
            member_role,
            members: RefCell::default(),
        }
    }
}

/// The auditor's own account, and those in which it assumes the member role.
pub struct Accounts {
    pub own: Rc<Session>,
    member_role: Option<String>,
    members: RefCell<HashMap<String, Rc<Session>>>,
}

impl Accounts {
    pub fn session(&self, account: &str) -> Rc<Session> {
        if account == self.own.account {
            return self.own.clone();
        }
        let open = || {
            let (config, partition) = (self.own.config(), &self.own.partition);
            let role = role_arn(
                partition,
                account,
                self.member_role.as_deref().unwrap_or(DEFAULT_MEMBER_ROLE),
            );
            let sts = self
                .own
                .sts
                .get_or_init(|| aws_sdk_sts::Client::new(config))
                .clone();
            Rc::new(Session::new(
                Connection::with(config, Origin::Assumed(sts, role)),
                partition,
                account,
            ))
        };
        self.members
            .borrow_mut()
            .entry(account.to_owned())
            .or_insert_with(open)
            .clone()
    }
}

const DEFAULT_MEMBER_ROLE: &str = "eks-role-auditor-member";

pub struct Session {
    pub account: String,
    pub partition: String,
    pub iam_gate: Gate,
    connection: Connection,
    iam: OnceCell<aws_sdk_iam::Client>,
    sts: OnceCell<aws_sdk_sts::Client>,
    caller: tokio::sync::OnceCell<Option<String>>,
}

impl Session {
    fn new(connection: Connection, partition: &str, account: &str) -> Self {
        let (account, partition) = (account.to_owned(), partition.to_owned());
        let (iam, sts, caller) = Default::default();
        Self {
            account,
            partition,
            iam_gate: Gate::new(6),
            connection,
            iam,
            sts,
            caller,
        }
    }

    pub fn config(&self) -> &SdkConfig {
        &self.connection.config
    }

    pub fn region(&self) -> &str {
        self.config().region().map_or("", AsRef::as_ref)
    }

    pub fn config_in(&self, region: &str) -> SdkConfig {
        self.config()
            .to_builder()
            .region(Region::new(region.to_owned()))
            .build()
    }

    pub fn iam(&self) -> &aws_sdk_iam::Client {
        self.iam
            .get_or_init(|| aws_sdk_iam::Client::new(self.config()))
    }

    /// Assumes the member role, if that has not been done or is about to lapse.
    pub async fn credentials(&self) -> Result<Credentials, Failure> {
        self.connection.credentials.get().await
    }

    /// The ARN of the role or user that this session acts as.
    pub async fn principal(&self) -> Option<String> {
        let ask = || async {
            let text = self.connection.caller().await.ok()?;
            let role = Arn::parse(&text)?
                .resource
                .strip_prefix("assumed-role/")
                .and_then(|rest| rest.split('/').next());
            Some(role.map_or_else(
                || text.clone(),
                |role| role_arn(&self.partition, &self.account, role),
            ))
        };
        self.caller.get_or_init(ask).await.clone()
    }
}
