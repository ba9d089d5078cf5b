use super::*;
use crate::core::finding::{Affected, Cause, Resolution, Severity, SourceKind};
use crate::core::model::RoleName;

pub fn finding(id: &str, severity: Severity) -> Finding {
    let stored = serde_json::json!({
        "id": id, "rule": "unmapped-node-role", "severity": severity, "region": "region", "cluster": "prod",
        "subject": "node", "summary": "", "affected": [], "evidence": [], "fix": {"summary": "", "commands": []},
    });
    serde_json::from_value(stored).unwrap()
}

pub fn policy(settle: i64) -> Policy {
    Policy {
        settle: SignedDuration::from_secs(settle),
        alert_threshold: Severity::Medium,
        audiences: vec![Audience::Programs, Audience::People],
    }
}

/// A look that can read everything, or nothing.
pub struct Blind(pub bool);

impl Witness for Blind {
    fn is_sure_of(&self, _: &Finding) -> bool {
        !self.0
    }

    fn ending(&self, _: &Finding) -> Option<Resolution> {
        (!self.0).then_some(Resolution::Fixed)
    }
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + second).unwrap()
}

/// One place's ledger, in which every publish succeeds.
struct Book {
    head: Head,
    entries: Vec<Entry>,
    policy: Policy,
    again: Option<Timestamp>,
    cause: Option<Cause>,
}

impl Book {
    fn new(settle: i64) -> Self {
        Self {
            head: Head::default(),
            entries: Vec::new(),
            policy: policy(settle),
            again: None,
            cause: None,
        }
    }

    /// What programs and people are told after a look at that second.
    fn look(&mut self, second: i64, seen: &[Finding]) -> [Vec<Status>; 2] {
        let look = Look {
            started: at(second),
            cause: self.cause.as_ref(),
            seen,
            whole: vec!["region".into()],
            witness: &Blind(false),
        };
        let decision = decide::decide(
            &self.head,
            std::mem::take(&mut self.entries),
            &look,
            &self.policy,
            at(second),
        );
        (self.head.looked, self.again) = (decision.looked, decision.again);
        self.entries = decision
            .entries
            .into_iter()
            .map(|(entry, _)| entry)
            .collect();
        [Audience::Programs, Audience::People].map(|audience| {
            let told = self
                .entries
                .iter()
                .flat_map(|entry| entry.notices(audience, &self.policy))
                .map(|notice| notice.status)
                .collect();
            for entry in &mut self.entries {
                entry.confirm(audience, &self.policy, at(second));
            }
            told
        })
    }
}

fn both(status: Status) -> [Vec<Status>; 2] {
    [vec![status], vec![status]]
}

const SILENCE: [Vec<Status>; 2] = [vec![], vec![]];
const FIXED: Status = Status::Resolved(Resolution::Fixed);

fn affecting(
    names: impl IntoIterator<Item = String>,
    created: Option<Timestamp>,
    lingering: bool,
) -> [Finding; 1] {
    let source = |name| Affected {
        kind: SourceKind::Karpenter,
        name,
        nodes: Some(1),
        created,
        lingering,
    };
    [Finding {
        affected: names.into_iter().map(source).collect(),
        ..finding("a", Severity::Critical)
    }]
}

#[test]
fn opening_and_resolving_each_take_a_second_look_and_keep_the_first_cause() {
    let (mut book, fault) = (Book::new(30), [finding("a", Severity::High)]);
    let by = |actor: &str| {
        Some(Cause {
            actor: Some(actor.into()),
            ..Cause::default()
        })
    };
    book.cause = by("alice");
    assert_eq!((book.look(0, &fault), book.again), (SILENCE, Some(at(30))));
    book.cause = by("bob");
    assert_eq!(book.look(29, &fault), SILENCE);
    assert_eq!(book.look(30, &fault), both(Status::Opened));
    assert_eq!(book.entries[0].finding.cause, by("alice"));
    assert_eq!(
        [
            book.look(40, &[]),
            book.look(50, &fault),
            book.look(80, &[])
        ],
        [SILENCE; 3]
    );
    assert_eq!(book.look(110, &[]), both(FIXED));
}

#[test]
fn a_young_source_is_given_ten_times_as_long() {
    let (mut book, fault) = (
        Book::new(30),
        affecting(["new".into()], Some(at(-10)), false),
    );
    assert_eq!(
        (book.look(0, &fault), book.look(30, &fault), book.again),
        (SILENCE, SILENCE, Some(at(290)))
    );
    assert_eq!(book.look(290, &fault), both(Status::Opened));
}

#[test]
fn an_older_look_changes_nothing() {
    let (mut book, fault) = (Book::new(0), [finding("a", Severity::High)]);
    assert_eq!([book.look(10, &[]), book.look(5, &fault)], [SILENCE; 2]);
    assert_eq!(
        [book.look(20, &fault), book.look(15, &[])],
        [both(Status::Opened), SILENCE]
    );
}

#[test]
fn people_alone_are_reminded_daily_of_what_is_critical() {
    let (mut book, faults) = (
        Book::new(0),
        [
            finding("a", Severity::Critical),
            finding("b", Severity::High),
        ],
    );
    book.look(0, &faults);
    assert_eq!(book.look(86_399, &faults), SILENCE);
    assert_eq!(book.look(86_400, &faults), [vec![], vec![Status::Reminder]]);
    assert_eq!(book.look(90_000, &faults), SILENCE);
}

#[test]
fn the_third_opening_in_an_hour_is_the_last_word_until_it_calms_down() {
    let (mut book, fault) = (Book::new(0), [finding("a", Severity::High)]);
    for second in [0, 20] {
        assert_eq!(
            [book.look(second, &fault), book.look(second + 10, &[])],
            [both(Status::Opened), both(FIXED)]
        );
    }
    assert_eq!(book.look(40, &fault), both(Status::Opened));
    assert!(book.entries[0].flapping);
    assert_eq!(
        [
            book.look(50, &[]),
            book.look(60, &fault),
            book.look(70, &[]),
            book.look(3669, &[])
        ],
        [SILENCE; 4]
    );
    assert_eq!(book.look(3670, &[]), both(FIXED));
}

#[test]
fn people_hear_of_a_finding_only_once_it_reaches_the_threshold() {
    let mut book = Book::new(0);
    assert_eq!(
        book.look(0, &[finding("a", Severity::Low)]),
        [vec![Status::Opened], vec![]]
    );
    assert_eq!(
        book.look(1, &[finding("a", Severity::High)]),
        [vec![Status::Changed], vec![Status::Opened]]
    );
    assert_eq!(
        book.look(2, &[finding("a", Severity::Low)]),
        both(Status::Changed)
    );
    assert_eq!(book.look(3, &[]), both(FIXED));
}

#[test]
fn a_lingering_source_holds_a_finding_and_starts_none() {
    let (mut book, pool) = (Book::new(0), |lingering| {
        affecting(["pool".into()], None, lingering)
    });
    assert_eq!(
        [
            book.look(0, &pool(true)),
            book.look(1, &pool(false)),
            book.look(2, &pool(true))
        ],
        [SILENCE, both(Status::Opened), SILENCE]
    );
}

#[test]
fn only_a_source_that_is_new_is_a_change() {
    let (mut book, on) = (Book::new(0), |names: &[&str]| {
        affecting(names.iter().map(ToString::to_string), None, false)
    });
    book.look(0, &on(&["a"]));
    assert_eq!(book.look(1, &on(&["a", "b"])), both(Status::Changed));
    assert_eq!(
        [book.look(2, &on(&["a"])), book.look(3, &on(&["a", "b"]))],
        [SILENCE; 2]
    );
}

#[test]
fn no_item_outgrows_dynamodb_or_sns() {
    let long = |n: usize| format!("{n:0255}");
    let [mut huge] = affecting((0..20_000).map(long), None, false);
    huge.fix.commands = (0..20_000)
        .map(|n| serde_json::from_value(long(n).into()).unwrap())
        .collect();
    // A rule keeps 12 lines and a count.
    huge.evidence = (0..13).map(|n| long(n).repeat(8)).collect();
    let mut book = Book::new(0);
    book.look(0, &[huge]);
    assert!(serde_json::to_string(&book.entries[0]).unwrap().len() < 200_000);

    let mut known = known::Known {
        node_roles: (0..20_000)
            .map(|n| RoleName::new(format!("{n:064}")))
            .collect(),
        ..Default::default()
    };
    known.uses = (0..8000)
        .map(|n| known::Use::Role(&long(n)).key())
        .collect();
    known.bound();
    assert!(serde_json::to_string(&known).unwrap().len() < 300_000);
    known.uses.insert("one too many".into());
    known.bound();
    assert!(known.uses.is_empty() && known.depends_on(known::Use::Role("any")));
}

#[test]
fn a_severity_that_keeps_rising_and_falling_is_held_up() {
    let mut book = Book::new(0);
    let mut look = |second, severity| book.look(second, &[finding("a", severity)]) != SILENCE;
    let told: Vec<bool> = (0..7)
        .map(|second| {
            look(
                second,
                [Severity::High, Severity::Critical][second as usize % 2],
            )
        })
        .collect();
    assert_eq!(told, [true, true, true, true, false, false, false]);
    assert!(look(3700, Severity::High));
}

#[test]
fn the_wait_runs_from_when_a_look_is_entered_however_old_its_data() {
    let look = Look {
        started: at(0),
        cause: None,
        seen: &[finding("a", Severity::High)],
        whole: Vec::new(),
        witness: &Blind(false),
    };
    assert_eq!(
        decide::decide(&Head::default(), Vec::new(), &look, &policy(30), at(100)).again,
        Some(at(130))
    );
}

#[test]
fn a_bystander_is_not_named_as_the_cause() {
    let cause = |event: &str, actor: Option<&str>, second| {
        Some(Cause {
            event: event.into(),
            actor: actor.map(str::to_owned),
            time: Some(at(second)),
            error: None,
        })
    };
    let (watch, stack) = (
        cause("aws-auth change", None, 100),
        cause("Stack DELETE_IN_PROGRESS", None, 99),
    );
    for (first, second, second_wins) in [
        (watch.clone(), cause("TagRole", Some("alice"), 90), false),
        (watch, cause("aws-auth patch", Some("bob"), 90), true),
        (stack.clone(), cause("DeleteStack", Some("carol"), 98), true),
        (stack, cause("TagRole", Some("alice"), 105), false),
        (None, cause("TagRole", Some("alice"), 105), false),
    ] {
        let (mut book, seen) = (Book::new(30), [finding("a", Severity::Critical)]);
        for (cause, time) in [(&first, 100), (&second, 110), (&second, 140)] {
            book.cause = cause.clone();
            book.look(time, &seen);
        }
        assert!(book.entries[0].open);
        assert_eq!(
            book.entries[0].finding.cause,
            if second_wins { second } else { first }
        );
    }
}
