//! The binary as a command line tool. Results go to stdout; progress, warnings and errors to stderr.

mod args;
mod demo;
mod source;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use args::{ChangeArgs, Cli, Command, Login, Output, Source};
use clap::{CommandFactory, Parser};
use jiff::Timestamp;

use crate::core::audit::{self, Findings, Report};
use crate::core::aws_auth::{MAP_ROLES, manifest};
use crate::core::config::Config;
use crate::core::coverage::{Coverage, Memory};
use crate::core::finding::Severity;
use crate::core::model::{Arn, AuthMode, ClusterId, Read, RoleName, Scope};
use crate::core::report::{self, Format};
use crate::core::text::{code, count, visible};
use crate::core::what_if::{self, Change, terraform};
use crate::core::{rules, trigger};
use crate::io::aws::{Accounts, Connection};
use crate::io::collect::{self, ReadRequest, stacks::StackDepth};
use crate::io::monitor::{self, Answer, Monitor, Settings, Tally};
use crate::io::{doctor, files};

/// The exit code, or why the run could not start.
type Exit = Result<u8, Box<dyn std::error::Error>>;

pub async fn run() -> u8 {
    let command = Cli::parse().command;
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .with_env_filter(crate::lambda::log_filter("warn"))
        .init();
    Box::pin(dispatch(command)).await.unwrap_or_else(|error| {
        say("error", &error.to_string());
        2
    })
}

async fn dispatch(command: Command) -> Exit {
    match command {
        Command::Demo(output) => demo::run(&output),
        Command::Audit { source, output } => {
            let config = files::read_config(output.config.as_deref())?;
            let snapshot = source
                .load(&source.scope.cluster, &ReadRequest::default())
                .await?;
            let report = audit::snapshot(&snapshot, &config, Timestamp::now());
            warn_of_idle_suppressions(&config, &report);
            finish(&report, &output)
        }
        Command::Snapshot { scope, .. } => {
            let snapshot = scope
                .read(
                    &scope.cluster,
                    &ReadRequest {
                        stacks: StackDepth::All,
                        ..ReadRequest::default()
                    },
                )
                .await?;
            print(&report::json(&snapshot))?;
            let gaps: usize = snapshot
                .accounts
                .iter()
                .map(|account| Coverage::new(account, Memory::NONE).gaps().len())
                .sum();
            if gaps > 0 {
                say(
                    "warning",
                    "some reads failed; the snapshot records which, and `audit --snapshot` reports them",
                );
            }
            Ok(if gaps > 0 { 3 } else { 0 })
        }
        Command::Check { files, output } => check(&files, &output),
        Command::WhatIf {
            change,
            source,
            output,
        } => what_if(change, &source, &output).await,
        Command::Handle {
            event,
            login,
            output,
        } => handle(&event, &login, &output).await,
        Command::Grant {
            cluster,
            role_arn,
            login,
            format,
        } => grant(&cluster, &role_arn, &login, format).await,
        Command::Doctor {
            stack,
            list_grants: true,
            login,
            ..
        } => print(&doctor::list_grants(&login.open(None).await?.own, &stack).await?),
        Command::Doctor {
            stack,
            send_test_alert,
            login,
            format,
            ..
        } => {
            let checks = doctor::examine(&login.open(None).await?, &stack, send_test_alert).await?;
            print(&doctor::render(&checks, format)).map(|_| doctor::exit_code(&checks))
        }
        Command::Explain {
            rule: Some(id),
            format,
        } => print(&report::explain(rules::named(&id)?, format)),
        Command::Explain { rule: None, format } => print(&report::catalogue(format)),
        Command::Schema => print(&report::json(&Config::json_schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "eks-role-auditor", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Exit {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(format!("could not write the result: {error}").into())
        }
        _ => Ok(0),
    }
}

fn say(level: &str, message: &str) {
    let style = if level == "error" {
        anstyle::AnsiColor::Red
    } else {
        anstyle::AnsiColor::Yellow
    }
    .on_default()
    .bold();
    let _ = writeln!(
        anstream::stderr(),
        "{style}{level}:{style:#} {}",
        message.lines().map(visible).collect::<Vec<_>>().join("\n")
    );
}

fn finish(report: &Report, output: &Output) -> Exit {
    print(&report::render(report, output.format)).map(|_| exit_code(report, output.fail_on))
}

/// 1 for a fault at or above `fail_on`, else 3 if something could not be read, else 0.
pub fn exit_code(report: &Report, fail_on: Severity) -> u8 {
    if report.faults().any(|finding| finding.severity >= fail_on) {
        1
    } else if report.is_incomplete() {
        3
    } else {
        0
    }
}

fn warn_of_idle_suppressions(config: &Config, report: &Report) {
    for suppression in &config.suppress {
        if suppression.has_expired(Timestamp::now()) {
            say("warning", &format!("{} has expired", suppression.name()));
        } else if !report
            .findings
            .suppressed
            .iter()
            .any(|suppressed| suppression.matches(&suppressed.finding))
        {
            say(
                "warning",
                &format!("{} matches nothing", suppression.name()),
            );
        }
    }
}

impl Login {
    async fn open(
        &self,
        member_role: Option<String>,
    ) -> Result<Accounts, crate::io::aws::StartError> {
        Connection::open(self.profile.as_deref(), self.region.as_deref())
            .await?
            .identify(member_role)
            .await
    }
}

fn check(files: &[PathBuf], output: &Output) -> Exit {
    let config = files::read_config(output.config.as_deref())?;
    let (mut findings, mut checked, mut seen) = (Vec::new(), 0, std::collections::BTreeSet::new());
    for path in files.iter().filter(|path| seen.insert(*path)) {
        let input = files::read(path, manifest::MAX_FILE_BYTES)?;
        for (index, manifest) in manifest::find(&input)?.iter().enumerate() {
            if manifest
                .map
                .data
                .get(MAP_ROLES)
                .is_none_or(|rows| rows.trim().is_empty())
            {
                say(
                    "warning",
                    &format!(
                        "{}: aws-auth has no rows under `data.mapRoles`, so it maps no nodes",
                        input.name
                    ),
                );
            }
            findings.extend(audit::manifest(
                manifest,
                &format!("{}#{index}", input.name),
            )?);
            checked += 1;
        }
    }
    let report = Report::new(
        Findings::new(findings, &config, Timestamp::now()),
        count(checked, "aws-auth manifest"),
    );
    warn_of_idle_suppressions(&config, &report);
    finish(&report, output)
}

async fn what_if(change: ChangeArgs, source: &Source, output: &Output) -> Exit {
    let config = files::read_config(output.config.as_deref())?;
    let (mut plan, mut clusters) = (
        ReadRequest {
            stacks: StackDepth::InScope,
            ..ReadRequest::default()
        },
        source.scope.cluster.clone(),
    );
    let judge = async |change: Change, clusters: &[String], plan: &ReadRequest| {
        Ok::<_, Box<dyn std::error::Error>>(what_if::judge(
            &source.load(clusters, plan).await?,
            &change,
            &config,
            Timestamp::now(),
        )?)
    };
    let change = match change {
        ChangeArgs::DeleteNodegroup { cluster, name } => Change::DeleteNodegroup { cluster, name },
        ChangeArgs::DeleteStack { name } => {
            plan.stacks = StackDepth::Deleting(name.clone());
            Change::DeleteStack(name)
        }
        ChangeArgs::DeleteRole { name } => {
            plan.more_roles.insert(RoleName::in_arn(&name));
            Change::DeleteRole(name)
        }
        ChangeArgs::AuthMode { cluster, mode } => {
            clusters = vec![cluster.clone()];
            Change::AuthMode { cluster, mode }
        }
        ChangeArgs::AwsAuth { cluster, file } => {
            let input = files::read(&file, manifest::MAX_FILE_BYTES)?;
            let [manifest] = &manifest::find(&input)?[..] else {
                return Err(input.error("it holds more than one aws-auth").into());
            };
            manifest.read()?;
            // The whole account is read, because the new rows may name any role.
            let mut report = judge(
                Change::AwsAuth {
                    cluster,
                    map: manifest.map.clone(),
                },
                &[],
                &plan,
            )
            .await?;
            audit::point_into_file(&mut report.findings.active, manifest);
            return finish(&report, output);
        }
        ChangeArgs::TerraformPlan { file } => {
            let input = files::read(&file, terraform::MAX_FILE_BYTES)
                .map_err(|error| format!("{error}; {}", terraform::HOW))?;
            let read = terraform::Plan::read(&input)?;
            (plan.more_roles, plan.more_policies) = read.mentions();
            let (cluster, None) = (clusters.pop(), clusters.pop()) else {
                return Err("terraform-plan takes one --cluster".into());
            };
            Change::Terraform {
                plan: read,
                cluster,
            }
        }
    };
    let is_narrow = change.is_global()
        && source.snapshot.is_none()
        && source.scope.region.is_empty()
        && !source.scope.all_regions;
    let report = judge(change, &clusters, &plan).await?;
    if is_narrow {
        say(
            "warning",
            "roles are global, and only the default region's nodes were checked; pass --all-regions, or each --region",
        );
    }
    finish(&report, output)
}

async fn handle(event: &Path, login: &Login, output: &Output) -> Exit {
    let payload = trigger::parse(files::read(event, 6 << 20)?.json("JSON")?)?;
    let settings = Settings::from_environment(output.config.clone())?;
    let is_unheard = settings.findings_topic.is_none() && settings.alerts_topic.is_none();
    let accounts = login.open(settings.member_role.clone()).await?;
    let tally = Tally {
        seen: Some(Default::default()),
        ..Tally::default()
    };
    match Monitor::new(settings, accounts)
        .handle(payload, Duration::from_secs(900), &tally)
        .await
    {
        Ok(Answer::Report(report)) => finish(&report, output),
        Ok(Answer::Json(answer)) => {
            let findings = Findings::new(
                tally.seen.unwrap_or_default().take(),
                &Config::default(),
                Timestamp::now(),
            );
            let report = Report::new(
                findings,
                format!(
                    "the payload's scope in {}",
                    count(tally.looks.get(), "look")
                ),
            );
            if tally.looks.get() == 0 && report.findings.active.is_empty() {
                say(
                    "warning",
                    "nothing was audited: the payload concerns no node, or its account or region is not among AUDITOR_ACCOUNTS and \
                     AUDITOR_REGIONS, which default to those of the credentials",
                );
            } else if is_unheard {
                say(
                    "warning",
                    "nothing was published: AUDITOR_FINDINGS_TOPIC_ARN and AUDITOR_ALERTS_TOPIC_ARN are not set",
                );
            }
            if tally.failed_records.get() > 0 {
                say("error", &format!("records were handed back: {answer}"));
                return print(&report::render(&report, output.format)).map(|_| 3);
            }
            finish(&report, output)
        }
        Err(monitor::Error::Ledger(error)) => {
            say("error", &error.to_string());
            Ok(3)
        }
        Err(error) => Err(error.into()),
    }
}

async fn grant(cluster: &str, role_arn: &str, login: &Login, format: Format) -> Exit {
    let name = Arn::role(role_arn)
        .ok_or_else(|| format!("{} is not the ARN of an IAM role", code(role_arn)))?
        .name();
    let session = login.open(None).await?.own;
    let mut scope = Scope {
        roles: [RoleName::new(name)].into(),
        ..Scope::default()
    };
    scope.add_cluster(session.region(), cluster);
    let account = collect::account(
        &session,
        ReadRequest {
            scope,
            stacks: StackDepth::InScope,
            ..ReadRequest::default()
        },
    )
    .await;
    let coverage = Coverage::new(&account, Memory::NONE);
    let Some(view) = coverage
        .cluster(ClusterId {
            region: session.region(),
            name: cluster,
        })
        .filter(|view| view.is_eks())
    else {
        let failure = coverage
            .gaps()
            .iter()
            .find(|gap| gap.cluster == Some(cluster))
            .map(|gap| gap.failure.to_string());
        return Err(failure
            .unwrap_or_else(|| {
                format!(
                    "there is no EKS cluster {} in {}",
                    code(cluster),
                    code(session.region())
                )
            })
            .into());
    };
    // An access entry needs the role's path, which an ARN taken from STS or aws-auth lacks.
    let role = account
        .own_role(role_arn)
        .and_then(|name| account.iam.role(&name));
    if role.is_some_and(Read::is_absent) {
        say(
            "warning",
            &format!("role {} does not exist yet", code(name)),
        );
    }
    if account.own_role(role_arn).is_none() {
        let advice = "for a cluster in the role's account, use credentials of that account";
        say(
            "warning",
            &format!(
                "these commands are for the cluster in account {}; {advice}",
                code(&account.id)
            ),
        );
    }
    if view.mode() == Some(AuthMode::Api) {
        say(
            "warning",
            "the cluster is in `API` mode, in which the auditor needs no grant",
        );
    }
    let fix = crate::core::fix::grant::grant(
        view,
        role.and_then(Read::found)
            .map_or(role_arn, |role| &role.arn),
    );
    print(&match format {
        Format::Json | Format::Sarif => report::json(&fix),
        _ => format!(
            "# {}\n{}\n",
            fix.summary.replace('`', ""),
            fix.commands
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join("\n")
        ),
    })
}
