//! Holds the structure that `docs/architecture.md` describes, by reading the source.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::{files, product};

/// The modules of `src/core`. Each may use only those that stand before it.
const CORE_ORDER: [&str; 25] = [
    "text",
    "lines",
    "packed",
    "concurrent",
    "input",
    "template",
    "model",
    "aws_auth",
    "commands",
    "finding",
    "coverage",
    "fix",
    "naming",
    "rules",
    "config",
    "audit",
    "what_if",
    "why",
    "access",
    "trigger",
    "ledger",
    "monitor",
    "restore",
    "report",
    "notify",
];

/// Signs of I/O, of the clock, or of an SDK, none of which the core may have.
const IMPURE: [&str; 9] = [
    "aws_config",
    "aws_sdk_",
    "aws_smithy_",
    "tokio",
    "tracing",
    "fastrand",
    "stdin()",
    "stdout()",
    "::now",
];
/// The modules of the standard library that reach outside the process's memory.
const IMPURE_STD: [&str; 5] = ["env", "fs", "net", "process", "thread"];

/// A source file, without its comments and its tests.
struct SourceFile {
    path: PathBuf,
    code: String,
}

impl SourceFile {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        Self {
            path,
            code: lines.join("\n"),
        }
    }

    /// The modules directly under `parent` that it names, as in `parent::a` or `parent::{a, b}`.
    fn modules_used_from(&self, parent: &str) -> Vec<&str> {
        let path = Regex::new(&format!(r"\b{parent}::(\w+|\{{[^;]*\}})")).unwrap();
        let first_word = Regex::new(r"(?:^|[{,])\s*([a-z_]+)").unwrap();
        let mut modules = Vec::new();
        for used in path.captures_iter(&self.code) {
            for word in first_word.captures_iter(used.get(1).unwrap().as_str()) {
                modules.push(word.get(1).unwrap().as_str());
            }
        }
        modules
    }
}

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The files of a module such as `core/rules`, apart from those that hold only tests.
fn files_of(module: &str) -> Vec<SourceFile> {
    let folder = source_folder().join(module);
    let mut to_visit = vec![if folder.is_dir() {
        folder
    } else {
        folder.with_extension("rs")
    }];
    let mut found = Vec::new();
    while let Some(path) = to_visit.pop() {
        let name = path.file_stem().unwrap();
        if name == "tests" || name == "simulation" {
            continue;
        }
        if path.is_dir() {
            to_visit.extend(files::list(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(SourceFile::read(path));
        }
    }
    assert!(!found.is_empty(), "there is no module {module}");
    found
}

/// The end of a longer name does not count, so `ChainCheck::` is no mention of `Check::`.
fn mentions(code: &str, text: &str) -> bool {
    let is_a_name = text.starts_with(char::is_alphabetic);
    code.match_indices(text)
        .any(|(start, _)| !is_a_name || !code[..start].ends_with(char::is_alphanumeric))
}

fn assert_none_mentions(files: &[SourceFile], forbidden: &[&str], why: &str) {
    for file in files {
        for text in forbidden {
            assert!(
                !mentions(&file.code, text),
                "{} has `{text}`, but {why}",
                file.path.display()
            );
        }
    }
}

#[test]
fn each_core_module_uses_only_those_before_it() {
    for (position, module) in CORE_ORDER.iter().enumerate() {
        let later = &CORE_ORDER[position + 1..];
        for file in files_of(&format!("core/{module}")) {
            for used in file.modules_used_from("crate::core") {
                assert!(
                    !later.contains(&used),
                    "{} uses `{used}`, which comes after it",
                    file.path.display()
                );
            }
        }
    }
}

#[test]
fn every_core_module_has_its_place_in_the_order() {
    for path in files::list(&source_folder().join("core")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(
            name == "mod" || CORE_ORDER.contains(&name),
            "add `{name}` to CORE_ORDER"
        );
    }
}

/// The test of the order sees only paths that start with `crate`.
#[test]
fn no_core_module_reaches_another_through_super() {
    let core = source_folder().join("core");
    for file in files_of("core") {
        let mut depth = file.path.strip_prefix(&core).unwrap().iter().count();
        if file.path.ends_with("mod.rs") {
            depth -= 1;
        }
        let way_out = "super::".repeat(depth.max(1));
        assert_none_mentions(&[file], &[&way_out], "it must write `crate::core::`");
    }
}

#[test]
fn the_core_is_pure() {
    let core = files_of("core");
    assert_none_mentions(&core, &IMPURE, "the core does no I/O and has no clock");
    for file in core {
        for used in file.modules_used_from("std") {
            assert!(
                !IMPURE_STD.contains(&used),
                "{} uses `std::{used}`",
                file.path.display()
            );
        }
    }
}

#[test]
fn nothing_uses_a_layer_above_it_or_the_other_entry_point() {
    for (layer, may_use) in [
        ("core", &["core"][..]),
        ("io", &["core", "io"]),
        ("cli", &["core", "io", "cli"]),
        ("lambda", &["core", "io", "lambda"]),
    ] {
        for file in files_of(layer) {
            for used in file.modules_used_from("crate") {
                let is_layer = ["core", "io", "cli", "lambda"].contains(&used);
                assert!(
                    !is_layer || may_use.contains(&used),
                    "{} uses `{used}`",
                    file.path.display()
                );
            }
        }
    }
}

#[test]
fn rules_look_only_through_the_views_that_record_it() {
    let why = "the monitor must know what each finding rests on";
    assert_none_mentions(&files_of("core/rules"), &["unrecorded"], why);
}

#[test]
fn only_audit_runs_rules() {
    let mut others = files_of("");
    others.retain(|file| {
        let core = source_folder().join("core");
        !file.path.starts_with(core.join("rules")) && !file.path.starts_with(core.join("audit"))
    });
    assert_none_mentions(
        &others,
        &["rule.check", "Check::"],
        "only `audit` runs rules",
    );
}

#[test]
fn only_rules_name_a_particular_rule() {
    let mut others = files_of("");
    others.retain(|file| !file.path.starts_with(source_folder().join("core/rules")));
    let why = "what is special about a rule belongs in its `Behaviour`";
    assert_none_mentions(&others, &product::rule_ids(), why);
}
