use serde_json::{Value, json};

use super::*;

const ARN: &str = "arn:aws:iam::111122223333:role/NodeRole";

fn read(map_roles: &str) -> AwsAuth {
    AwsAuth::parse(&ConfigMap { data: [(MAP_ROLES.to_owned(), map_roles.to_owned())].into(), managers: Vec::new() })
}

fn verdicts() -> Vec<Value> {
    let lines = std::fs::read_to_string("tests/data/aws-auth-verdicts.jsonl").unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the authenticator would answer the recorded caller.
fn identity(aws_auth: &AwsAuth, verdict: &Value) -> Value {
    let [caller, session, node] = ["caller", "session", "node"].map(|key| verdict[key].as_str().unwrap());
    match aws_auth.winner(caller).map(|found| &found.row.mapping) {
        Some(row) if row.username.contains("{{EC2PrivateDNSName}}") && !session.starts_with("i-") => Value::Null,
        Some(row) => {
            let username = row.username.replace("{{EC2PrivateDNSName}}", node).replace("{{SessionName}}", session);
            json!({"username": username, "groups": row.groups})
        }
        None if aws_auth.admits_account_of(caller) => json!({"username": caller, "groups": []}),
        None => Value::Null,
    }
}

#[test]
fn agrees_with_every_recorded_verdict() {
    let verdicts = verdicts();
    assert_eq!(verdicts.len(), 100);
    for verdict in verdicts {
        let aws_auth = AwsAuth::parse(&serde_json::from_value(json!({"data": verdict["data"]})).unwrap());
        let warns = aws_auth.sections.values().any(|section| section.broken.is_some() || !section.losses.is_empty());
        assert!(warns || verdict["versions_agree"] == true && verdict["deterministic"] == true, "{}", verdict["id"]);
        if verdict["deterministic"] == true {
            assert_eq!(identity(&aws_auth, &verdict), verdict["identity"], "{}", verdict["id"]);
        }
    }
}

#[test]
fn follows_go_where_libyaml_differs() {
    let groups = |text: &str| {
        read(&format!("- rolearn: {ARN}\n  groups: {text}")).winner(ARN).map(|f| f.row.mapping.groups.clone())
    };
    assert_eq!(groups("[a:, b:]"), Some(vec!["a:".into(), "b:".into()]));
    assert_eq!(groups("[a?b]"), None);
    assert_eq!(groups(r#"["a\/b"]"#), None);
    assert_eq!(groups(r#"["a\\/b"]"#), Some(vec![r"a\/b".into()]));
    assert_eq!(groups("[a]\n\u{feff}"), None);
    assert_eq!(groups("\n  - |\n    a"), Some(vec!["a".into()]));
    assert_eq!(groups("[!tag, a]"), None);
}

#[test]
fn faults_are_on_their_own_line() {
    let row = format!("- rolearn: {ARN}\n  username: u\n");
    for (text, line) in [
        (format!("{row}- rolearn: \"x\n  username: u\n"), 3),
        (format!("{row}- rolearn: x\n    username: u\n"), 4),
        (format!("\u{feff}{row}  usernme: é\n"), 3),
        (format!("{row}  rolearn: y\n"), 1),
        (format!("{row}---\n{row}"), 4),
    ] {
        let aws_auth = read(&text);
        let section = &aws_auth.sections[MAP_ROLES];
        let offset = section.broken.as_ref().map_or_else(|| section.losses[0].offset, |error| error.offset);
        assert_eq!(section.locate(offset, "").line, line, "{text}");
    }
}

#[test]
fn aliases_depth_and_size_are_bounded() {
    let laughs: String =
        (1..10).map(|n| format!("- &a{n} [{}]\n", vec![format!("*a{}", n - 1); 10].join(", "))).collect();
    let wide = format!("- &a {}\n- [{}]\n", "x".repeat(500_000), vec!["*a"; 100].join(","));
    let chain: String = (1..200).map(|n| format!("- &a{n} [*a{}]\n", n - 1)).collect();
    for text in [
        format!("- &a0 [x]\n{laughs}"),
        wide,
        format!("- &a0 [x]\n{chain}"),
        "[".repeat(100_000),
        "#\n".repeat(MAX_BYTES),
    ] {
        assert!(read(&text).sections[MAP_ROLES].broken.as_ref().is_some_and(|error| error.limit), "{}", &text[..40]);
    }
}

fn mutate(random: &mut fastrand::Rng, text: &str) -> String {
    const PIECES: [&str; 30] = [
        "\n",
        " ",
        "  ",
        "- ",
        "-",
        ":",
        ": ",
        "\t",
        "\"",
        "'",
        "[",
        "]",
        "{",
        "}",
        ",",
        "#",
        "&a ",
        "*a",
        "<<: ",
        "!",
        "!!int ",
        "|\n",
        ">-\n",
        "---\n",
        "? ",
        "\\",
        "%",
        "\r",
        "é\u{2028}",
        "\u{feff}",
    ];
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(at + [0, 0, 1, 2, 30][random.usize(..5)]);
        text.replace_range(at..end, if random.u8(..4) == 0 { "" } else { PIECES[random.usize(..PIECES.len())] });
    }
    text
}

/// `FUZZ_ROUNDS` makes this a long run; see `make fuzz`.
#[test]
fn no_mutation_panics_and_no_edit_harms_another_row() {
    let seeds: Vec<String> =
        verdicts().iter().filter_map(|v| Some(v["data"][MAP_ROLES].as_str()?.to_owned())).collect();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap());
    let new = Mapping { arn: format!("{ARN}2"), username: "a: 'b".into(), groups: vec!["no".into()] };
    let mappings =
        |aws_auth: &AwsAuth| aws_auth.rows(MAP_ROLES).map(|found| found.row.mapping.clone()).collect::<Vec<_>>();
    let mut edited = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = &seeds[random.usize(..seeds.len())];
        let text = mutate(&mut random, original);
        let aws_auth = read(&text);
        for finding in crate::core::rules::judge_manifest(&aws_auth, "") {
            assert!(finding.location.is_some_and(|at| (1..=text.split('\n').count()).contains(&at.line)), "{text:?}");
        }
        let rows = mappings(&aws_auth);
        if let Some(edit) = aws_auth.add_row(&new) {
            assert_eq!(mappings(&read(&edit.result)), [std::slice::from_ref(&new), &rows].concat(), "{text:?}");
            edited += 1;
        }
        if let Some(edit) = aws_auth.rows(MAP_ROLES).next().and_then(|first| aws_auth.replace_rows(&[first], None)) {
            assert_eq!(mappings(&read(&edit.result)), rows[1..], "{text:?}");
        }
    }
    assert!(edited > rounds / 4, "only {edited} texts could be edited");
}
