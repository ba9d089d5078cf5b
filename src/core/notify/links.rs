//! The page of the AWS console that an alert leads to.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::core::finding::Finding;
use crate::core::model::{console_host, is_iam_name};
use crate::core::text::shorten;

/// The characters of a name that are percent-encoded in a URL.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// A longer name is cut, so that the link cannot crowd the findings out of the message.
const LONGEST_NAME: usize = 128;

pub(super) fn console_url(partition: &str, finding: &Finding) -> String {
    format!(
        "https://{}/{}",
        console_host(partition),
        nearest_page(finding)
    )
}

/// The page of the finding's stack, cluster or role, whichever it has first, or else a list.
fn nearest_page(finding: &Finding) -> String {
    if let Some(stack) = &finding.stack
        && let Some(region) = &finding.stack_region
    {
        let region = encode(region);
        let stack = encode(stack);
        return format!("cloudformation/home?region={region}#/stacks?filteringText={stack}");
    }
    if let Some(cluster) = finding.cluster_id() {
        let region = encode(cluster.region);
        return format!(
            "eks/home?region={region}#/clusters/{}",
            encode(cluster.name)
        );
    }
    if let Some(role) = &finding.role
        && is_iam_name(role)
    {
        return format!("iam/home#/roles/details/{}", encode(role));
    }
    match &finding.region {
        Some(region) => format!("eks/home?region={}#/clusters", encode(region)),
        None => "iam/home#/roles".to_owned(),
    }
}

fn encode(name: &str) -> String {
    utf8_percent_encode(&shorten(name, LONGEST_NAME), ENCODED).to_string()
}
