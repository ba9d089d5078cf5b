//! The message for people: one for each place with news, to be read on a phone.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::core::commands::{Command, Commands};
use crate::core::finding::{Cause, Finding, Resolution, Severity};
use crate::core::ledger::{Notice, Place, Status};
use crate::core::model::{AccountId, Arn, console_host};
use crate::core::report::nodes_in_words;
use crate::core::rules;
use crate::core::text::{code, count, digest, shorten};

/// Amazon Q Developer's limit for a description is thought to be 8,000 characters.
const SLACK_BYTES: usize = 6000;
const EMAIL_BYTES: usize = 60_000;

pub struct Alert {
    pub subject: String,
    pub title: String,
    /// In Slack's markup.
    pub description: String,
    pub email: String,
    thread: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Medium {
    Slack,
    Email,
}

impl Medium {
    fn escape(self, text: &str) -> String {
        if self == Self::Slack {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
        } else {
            text.to_owned()
        }
    }
}

impl Alert {
    pub fn new(partition: &str, place: &Place, notices: &[Notice]) -> Self {
        let notices = arrange(notices);
        let open: Vec<&Finding> = notices
            .iter()
            .filter(|(n, _)| !matches!(n.status, Status::Resolved(_)))
            .map(|(n, _)| &n.finding)
            .collect();
        let (icon, news) = match open.iter().map(|finding| finding.severity).max() {
            Some(worst) => {
                let at_risk = nodes_in_words(
                    open.iter()
                        .copied()
                        .filter(|finding| finding.severity >= Severity::High),
                );
                let at_risk = at_risk
                    .map(|nodes| format!(", {nodes} at risk"))
                    .unwrap_or_default();
                (
                    icon(worst),
                    format!(
                        "{}, {}{worst}{at_risk}",
                        count(open.len(), "finding"),
                        if open.len() > 1 { "worst " } else { "" }
                    ),
                )
            }
            None if notices
                .iter()
                .all(|(notice, _)| notice.status == Status::Resolved(Resolution::Fixed)) =>
            {
                (
                    ":white_check_mark:",
                    format!("{} fixed", count(notices.len(), "finding")),
                )
            }
            None => (
                ":information_source:",
                format!("{} closed", count(notices.len(), "finding")),
            ),
        };
        let (name, mut heading) = (
            place
                .cluster
                .as_ref()
                .map_or(&place.account, |(_, name)| name),
            format!("Account {}", code(&place.account)),
        );
        if let Some((region, name)) = &place.cluster {
            heading = format!(
                "Cluster {} in {}, account {}",
                code(name),
                code(region),
                code(&place.account)
            );
        }
        let link = notices
            .first()
            .map(|(notice, _)| console_link(partition, &notice.finding))
            .unwrap_or_default();
        let plain_name: String = name
            .chars()
            .take(30)
            .map(|c| if c.is_ascii_graphic() { c } else { '?' })
            .collect();
        Self {
            subject: format!("[EKS] {plain_name}: {news}")
                .chars()
                .take(99)
                .collect(),
            title: format!(
                "{icon} {}: {news}",
                Medium::Slack.escape(&code(&shorten(name, 24)))
            ),
            description: body(
                Medium::Slack,
                &heading,
                &notices,
                &format!("<{link}|Open in the AWS console>"),
                SLACK_BYTES,
            ),
            email: body(
                Medium::Email,
                &heading,
                &notices,
                &format!("AWS console: {link}"),
                EMAIL_BYTES,
            ),
            thread: digest(&[&heading]),
        }
    }

    pub fn test(account: &str) -> Self {
        let text = format!(
            "This is a test from `eks-role-auditor doctor` in account {}. Alerts reach you here.",
            code(account)
        );
        let title = ":wave: eks-role-auditor test".to_owned();
        Self {
            subject: "[EKS] eks-role-auditor test".into(),
            title,
            description: text.clone(),
            email: text,
            thread: "test".into(),
        }
    }

    /// An Amazon Q Developer custom notification.
    pub fn notification(&self) -> Value {
        json!({
            "version": "1.0",
            "source": "custom",
            "content": {"textType": "client-markdown", "title": self.title, "description": self.description},
            "metadata": {"threadId": self.thread, "summary": self.title, "enableCustomActions": false},
        })
    }
}

fn icon(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => ":rotating_light:",
        Severity::High => ":warning:",
        Severity::Medium | Severity::Low => ":mag:",
    }
}

/// Open findings before resolved ones, worst first, each followed by its consequences, which are marked `true`.
fn arrange(notices: &[Notice]) -> Vec<(&Notice, bool)> {
    let is_resolved = |notice: &Notice| matches!(notice.status, Status::Resolved(_));
    let resolved: std::collections::BTreeSet<&String> = notices
        .iter()
        .filter(|n| is_resolved(n))
        .map(|n| &n.finding.id)
        .collect();
    let mut sorted: Vec<&Notice> = notices
        .iter()
        .filter(|notice| is_resolved(notice) || !resolved.contains(&notice.finding.id))
        .collect();
    sorted.sort_by(|a, b| {
        (is_resolved(a), a.finding.order()).cmp(&(is_resolved(b), b.finding.order()))
    });
    let mut families: Vec<Vec<&Notice>> = Vec::new();
    for notice in sorted {
        let explains = |cause: &&Notice| {
            !is_resolved(notice)
                && (rules::behaviour_of(&notice.finding).follows_from)(
                    &notice.finding,
                    &cause.finding,
                )
        };
        match families
            .iter_mut()
            .find(|family| family.iter().any(explains))
        {
            Some(family) => family.push(notice),
            None => families.push(vec![notice]),
        }
    }
    families
        .into_iter()
        .flat_map(|family| {
            family
                .into_iter()
                .enumerate()
                .map(|(at, notice)| (notice, at > 0))
        })
        .collect()
}

/// Drops whole findings from the end until the text fits, and says how many.
fn body(
    medium: Medium,
    heading: &str,
    notices: &[(&Notice, bool)],
    link: &str,
    most: usize,
) -> String {
    let mut text = medium.escape(heading);
    let rest = notices
        .first()
        .map(|(notice, _)| medium.escape(&audit_command(&notice.finding)))
        .unwrap_or_default();
    let (mut last_cause, mut shown) = (None, 0);
    for &(notice, is_consequence) in notices {
        let cause = notice.finding.cause.as_ref();
        let lead = match cause {
            Some(cause) if Some(cause) != last_cause => {
                format!(
                    "\n{}{}",
                    if shown == 0 { "" } else { "\n" },
                    medium.escape(&blame(cause, &notice.finding))
                )
            }
            None if last_cause.is_some() => "\n\nWith no known cause:".to_owned(),
            _ => String::new(),
        };
        let fits = |block: &String| {
            text.len() + lead.len() + block.len() + link.len() + rest.len() + 80 <= most
        };
        let short = (shown == 0).then(|| block(medium, notice, is_consequence, false));
        let Some(block) = Some(block(medium, notice, is_consequence, true))
            .filter(fits)
            .or(short.filter(fits))
        else {
            break;
        };
        text += &format!("{lead}\n\n{block}");
        (last_cause, shown) = (cause, shown + 1);
    }
    if shown < notices.len() {
        text += &format!(
            "\n\n{} more did not fit. {rest} lists all that are open.",
            notices.len() - shown
        );
    }
    format!("{text}\n\n{link}")
}

/// The command that audits the finding's place, in a code span.
fn audit_command(finding: &Finding) -> String {
    let account = AccountId {
        partition: "",
        number: finding.account.as_deref().unwrap_or_default(),
    };
    code(
        Commands::new(account)
            .run_audit(finding.cluster_id())
            .as_str(),
    )
}

fn blame(cause: &Cause, finding: &Finding) -> String {
    let short = |actor: &str| match Arn::parse(actor) {
        Some(arn) if Some(arn.account) == finding.account.as_deref() => {
            code(arn.resource.trim_start_matches("assumed-role/"))
        }
        _ => code(actor),
    };
    let actor = cause
        .actor
        .as_deref()
        .map(|actor| format!(" by {}", short(actor)))
        .unwrap_or_default();
    let error = cause
        .error
        .as_deref()
        .map(|error| format!(", which failed with {}", code(error)))
        .unwrap_or_default();
    let time = cause
        .time
        .map(|time| format!(" at {}", time.strftime("%H:%M UTC on %d %b")))
        .unwrap_or_default();
    format!("After {}{actor}{time}{error}", code(&cause.event))
}

fn block(medium: Medium, notice: &Notice, is_consequence: bool, with_commands: bool) -> String {
    let finding = &notice.finding;
    let severity = finding.severity.to_string().to_uppercase();
    let label = match notice.status {
        Status::Opened | Status::Changed if notice.flapping => format!("{severity}, flapping"),
        Status::Opened => severity,
        Status::Changed => format!("{severity}, changed"),
        Status::Reminder => format!("{severity}, still open"),
        Status::Resolved(Resolution::Fixed) => "Fixed".to_owned(),
        Status::Resolved(Resolution::Gone) => {
            "Closed: what it was about no longer exists".to_owned()
        }
        Status::Resolved(Resolution::Superseded) => {
            "Closed: another finding takes its place".to_owned()
        }
        Status::Resolved(Resolution::Suppressed) => "Closed: suppressed, not fixed".to_owned(),
        Status::Resolved(Resolution::OutOfScope) => "Closed: no longer audited".to_owned(),
    };
    let label = if medium == Medium::Slack {
        format!("*{label}*")
    } else {
        label
    };
    let region = finding
        .region
        .as_deref()
        .filter(|_| finding.cluster.is_none())
        .map(|name| format!(" in {}", code(name)));
    let head = format!(
        "{}{label} `{}`{}",
        if is_consequence {
            "↳ As a result: "
        } else {
            ""
        },
        finding.rule,
        region.unwrap_or_default()
    );
    if matches!(notice.status, Status::Resolved(_)) {
        return format!("{head}\nWas: {}", medium.escape(&finding.summary));
    }
    let mut lines = vec![
        head + &nodes_in_words([finding])
            .map(|nodes| format!(" ({nodes})"))
            .unwrap_or_default(),
        finding.summary.clone(),
    ];
    lines.extend(notice.flapping.then(|| {
        "It has flared up three times in an hour. No more is said until it has been calm for one.".to_owned()
    }));
    lines.extend(
        finding
            .evidence
            .iter()
            .take(if medium == Medium::Slack { 1 } else { 5 })
            .map(|line| format!("• {line}")),
    );
    lines.push(format!("Fix: {}", finding.fix.summary));
    match (finding.fix.commands.as_slice(), medium) {
        ([], _) => {}
        _ if !with_commands => lines.push(format!(
            "The commands are too long for this message; {} prints them.",
            audit_command(finding)
        )),
        (commands, Medium::Slack) => lines.push(format!(
            "```\n{}\n```",
            commands
                .iter()
                .map(Command::as_str)
                .collect::<Vec<_>>()
                .join("\n")
        )),
        (commands, Medium::Email) => {
            lines.extend(commands.iter().map(|command| format!("    {command}")))
        }
    }
    medium.escape(&lines.join("\n"))
}

fn console_link(partition: &str, finding: &Finding) -> String {
    const SAFE: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let encoded = |text: &str| utf8_percent_encode(&shorten(text, 128), SAFE).to_string();
    let path = match (
        finding.stack_region.as_ref().zip(finding.stack.as_ref()),
        finding.region.as_ref(),
        &finding.cluster,
        &finding.role,
    ) {
        (Some((region, stack)), ..) => {
            format!(
                "cloudformation/home?region={}#/stacks?filteringText={}",
                encoded(region),
                encoded(stack)
            )
        }
        (_, Some(region), Some(cluster), _) => {
            format!(
                "eks/home?region={}#/clusters/{}",
                encoded(region),
                encoded(cluster)
            )
        }
        (.., Some(role)) if crate::core::model::is_iam_name(role) => {
            format!("iam/home#/roles/details/{}", encoded(role))
        }
        (_, Some(region), ..) => format!("eks/home?region={}#/clusters", encoded(region)),
        _ => "iam/home#/roles".to_owned(),
    };
    format!("https://{}/{path}", console_host(partition))
}
