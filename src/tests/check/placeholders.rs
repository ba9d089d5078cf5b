//! `${NAME}` in an ARN, with and without `--allow-placeholders`.

use super::{ALLOW, NODE_NAME, findings, first_fix, manifest, node_row, row, verdict};

const TO_COME: &str = "arn:aws:iam::${ACCOUNT}:role/node";

#[test]
fn without_the_flag_it_is_invalid_and_the_fix_names_the_flag() {
    for arn in [
        TO_COME,
        "${NODE_ROLE_ARN}",
        "arn:aws:iam::${ACCOUNT}:user/staff/ana",
    ] {
        let content = manifest(&node_row(arn));
        assert_eq!(verdict(&content, &[]), "medium invalid-role-arn 5");
        assert!(first_fix(&content, &[]).contains("--allow-placeholders"));
        assert_eq!(verdict(&content, ALLOW), "");
    }
}

#[test]
fn the_flag_is_not_named_where_it_would_not_help() {
    let content = manifest(&node_row("arn:aws:iam::<account>:role/node"));
    for flags in [&[], ALLOW] {
        assert!(!first_fix(&content, flags).contains("--allow-placeholders"));
    }
}

#[test]
fn with_the_flag_the_rest_is_judged() {
    for (more, expected) in [
        (node_row(""), "high blank-role-arn 8"),
        (node_row("${OTHER}"), ""),
        (node_row("arn:aws:iam::${ACCOUNT}:role/eks/node"), ""),
        (
            row("${OTHER}", NODE_NAME, ""),
            "critical wrong-node-identity 8",
        ),
        (row(TO_COME, "ops", ""), "medium conflicting-mappings 8"),
        ("\tusername: a\n".to_owned(), "high malformed-aws-auth 8"),
    ] {
        assert_eq!(
            verdict(&manifest(&(node_row(TO_COME) + &more)), ALLOW),
            expected
        );
    }
}

#[test]
fn a_finding_gives_the_real_flaw_and_the_arn_as_it_was_written() {
    let profile = "arn:aws:iam::${ACCOUNT}:instance-profile/node";
    let finding = &findings(&manifest(&node_row(profile)), ALLOW)[0];
    assert_eq!(finding["subject"], profile);
    assert!(
        finding["summary"]
            .to_string()
            .contains("names an instance profile")
    );

    let with_path = manifest(&node_row("arn:aws:iam::${ACCOUNT}:role/eks/node"));
    assert!(first_fix(&with_path, ALLOW).contains(TO_COME));
}
