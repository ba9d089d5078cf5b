//! Reads what only a cluster's Kubernetes API shows: aws-auth, the VPC CNI's two objects, and the
//! node classes that are in use.

mod aws_auth;
mod client;
mod cni;
mod discovery;
mod list;
mod node_classes;
mod response;
mod token;

use std::time::Duration;

use client::Client;
pub use node_classes::ClassDepth;
use tokio::time::Instant;

use crate::core::model::{AWS_NODE, ConfigMap, Failure, KubernetesObjects, Read};
use crate::io::aws::{Session, deadline};

/// The part of the time that is left which the objects other than aws-auth may take. Failing to
/// read them alerts nobody, so a slow cluster must not spend the time of reads that would.
const SHARE_FOR_OBJECTS: f64 = 0.25;
/// They end after this long even if there is no deadline.
const LONGEST_TIME_FOR_OBJECTS: Duration = Duration::from_secs(30);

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
    /// Reads aws-auth and nothing else.
    pub async fn aws_auth(&self, session: &Session) -> Result<ConfigMap, Failure> {
        aws_auth::read(&mut Client::new(self, session)).await
    }

    /// Reads aws-auth if it is asked for, and then the other objects.
    ///
    /// The requests go one after another. So they need only one connection, and none is sent to an
    /// endpoint that has turned out to be silent or not to know the caller.
    pub async fn read(
        &self,
        session: &Session,
        with_aws_auth: bool,
        classes: ClassDepth,
    ) -> (Option<Read<ConfigMap>>, KubernetesObjects) {
        let mut client = Client::new(self, session);
        let mut aws_auth = None;
        if with_aws_auth {
            aws_auth = Some(Read::from(aws_auth::read(&mut client).await));
        }
        let objects = async {
            let end = Instant::now() + LONGEST_TIME_FOR_OBJECTS;
            deadline::until(end, objects(&mut client, session, classes)).await
        };
        (aws_auth, deadline::share(SHARE_FOR_OBJECTS, objects).await)
    }
}

async fn objects(
    client: &mut Client<'_>,
    session: &Session,
    depth: ClassDepth,
) -> KubernetesObjects {
    let cni_daemon_set = Read::from(cni::daemon_set(client).await);
    let service_account = match cni_daemon_set.found() {
        Some(daemon_set) => &daemon_set.service_account,
        None => AWS_NODE,
    };
    let cni_service_account = Read::from(cni::service_account(client, service_account).await);
    // A cluster may have no node classes, but their list is never absent.
    let (node_classes, unpaired) = match node_classes::read(client, session, depth).await {
        Ok((in_use, unpaired)) if depth == ClassDepth::All => (Read::Found(in_use), Some(unpaired)),
        Ok((in_use, _)) => (Read::Found(in_use), None),
        Err(failure) => (Read::Unreadable(failure), None),
    };
    KubernetesObjects {
        cni_daemon_set,
        cni_service_account,
        node_classes,
        unpaired,
    }
}
