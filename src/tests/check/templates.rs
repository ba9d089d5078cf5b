//! Templates that cannot be read until they are rendered.

use super::{ALLOW, HEAD, NODE, manifest, node_row, refusal, row, verdict};

const MARKUP: [(&str, &str); 4] = [
    ("${NODE_ROWS}", "envsubst"),
    ("${node_rows}", "templatefile"),
    ("%{ for arn in arns ~}", "templatefile"),
    ("{{ toYaml .Values.rows | indent 4 }}", "helm template"),
];

fn assert_needs_rendering(content: &str, tool: &str, line: usize) {
    for flags in [&[], ALLOW] {
        let error = refusal("file", content, flags);
        assert!(error.contains("render it first"), "{error}");
        assert!(error.contains(tool), "{error}");
        assert!(error.contains(&format!("line {line}")), "{error}");
    }
}

#[test]
fn markup_around_the_rows_or_among_them_names_its_tool_and_line() {
    let rows = node_row("arn:aws:iam::${ACCOUNT}:role/node");
    for (markup, tool) in MARKUP {
        assert_needs_rendering(&format!("{}{markup}\n", manifest(&rows)), tool, 8);
        assert_needs_rendering(&manifest(&format!("{rows}{markup}\n")), tool, 8);
        assert_needs_rendering(&manifest(&format!("{markup}\n{rows}")), tool, 5);
    }
}

#[test]
fn markup_may_be_all_of_the_rows() {
    for (markup, tool) in MARKUP {
        assert_needs_rendering(&manifest(markup), tool, 5);
        assert_needs_rendering(&HEAD.replace('|', markup), tool, 4);
        assert_needs_rendering(&format!("data:\n  mapUsers: '{markup}'"), tool, 2);
    }
}

#[test]
fn markup_may_stand_for_a_part_of_the_structure() {
    for (rows, tool) in [
        ("- ${row}", "templatefile"),
        ("- {rolearn: ${ARN}}", "envsubst"),
        ("- rolearn: {{ .Values.arn }}", "helm template"),
        (
            "- groups: ${jsonencode(groups)}\n  rolearn: a",
            "templatefile",
        ),
    ] {
        assert_needs_rendering(&manifest(rows), tool, 5);
    }
    assert_needs_rendering(&HEAD.replace("\n  mapRoles: |", " ${DATA}"), "envsubst", 3);
    assert_needs_rendering(&HEAD.replace("aws-auth", "'${NAME}'"), "envsubst", 1);
}

#[test]
fn a_fault_that_rendering_would_leave_is_not_blamed_on_a_template() {
    let unquoted = manifest(&row(NODE, "{{SessionName}}", ""));
    assert_eq!(verdict(&unquoted, &[]), "high malformed-aws-auth 6");

    let with_tab = manifest(&format!("# {{{{ note }}}}\n{}\ta: b", node_row("${ARN}")));
    assert_eq!(verdict(&with_tab, &[]), "high malformed-aws-auth 9");

    let unclosed = manifest(&node_row("${ARN}")) + "a: [";
    assert!(!refusal("file", &unclosed, &[]).contains("render"));
}
