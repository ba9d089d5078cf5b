"""`check` on manifests as people really have them."""

import json
import re

import pytest
import yaml

from support.world import ACCOUNT, row

ROWS = row("arn:aws:iam::111122223333:role/node") + row("")
OBJECT = {
    "apiVersion": "v1",
    "kind": "ConfigMap",
    "metadata": {"name": "aws-auth", "annotations": {"a": "😀"}},
    "data": {"mapRoles": ROWS},
}
HEAD = "kind: ConfigMap\nmetadata:\n  name: aws-auth\n  namespace: kube-system\ndata:\n"
BLOCK = HEAD + "  mapRoles: |\n" + "".join(f"    {line}\n" for line in ROWS.splitlines())
# The file, and the line of its blank rolearn.
FORMS = {
    "block": (BLOCK.encode(), 10),
    "no-final-newline": (BLOCK.rstrip().encode(), 10),
    "crlf-with-bom": (BLOCK.replace("\n", "\r\n").encode("utf-8-sig"), 10),
    "powershell": (BLOCK.replace("\n", "\r\n").encode("utf-16"), 10),
    "legacy-code-page": (f"# Zoë\n{BLOCK}".encode("cp1252"), 11),
    "legacy-code-page-in-a-row": (BLOCK.replace("username:", "# Zoë\n      username:", 1).encode("cp1252"), 11),
    "utf-16-big-endian": (f"\ufeff{BLOCK}".encode("utf-16-be"), 10),
    "converted-twice": (f"\ufeff{BLOCK}".replace("\n", "\r\r\n").encode("utf-8-sig"), 10),
    "ctrl-z": (f"{BLOCK}\x1a".encode(), 10),
    "helm": (f"---\n# Source: a\n---\nkind: Namespace\n---\n{BLOCK}".encode(), 15),
    "json": (json.dumps(OBJECT, indent="\t").encode(), 11),
    "list": (json.dumps({"kind": "List", "items": [{"kind": "Secret"}, OBJECT]}).encode(), 1),
    "quoted": (yaml.safe_dump(OBJECT, width=1000).encode(), 3),
}


@pytest.mark.parametrize("form", FORMS)
def test_it_points_at_the_line_in_the_file(aws, tmp_path, form):
    content, line = FORMS[form]
    (tmp_path / "file").write_bytes(content)
    [finding] = aws.report("check", tmp_path / "file")["findings"]
    assert (finding["rule"], finding["location"]["file"], finding["location"]["line"]) == (
        "blank-role-arn",
        str(tmp_path / "file"),
        line,
    )
    assert not aws.calls


def test_each_manifest_of_a_stream_is_judged(aws):
    findings = aws.report("check", "-", stdin="---\n".join([BLOCK] * 5))["findings"]
    assert [finding["location"]["line"] for finding in findings] == [10, 23, 36, 49, 62]


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10))
REFUSED = {
    "holds no ConfigMap": "kind: Namespace",
    "line 1 has the namespace `default`": BLOCK.replace("kube-system", "default"),
    "has the name `aws_auth`": BLOCK.replace("aws-auth", "aws_auth"),
    "has no kind": BLOCK.replace("kind: ConfigMap", ""),
    "line 1": "data: [unclosed",
    "write `mapRoles: |`": BLOCK.replace(" |\n", "\n"),
    "render it first": HEAD + "  mapRoles: {{ .Values.roles }}\n",
    "aliases expand too far": BLOCK + LAUGHS,
    "in mapRoles, aliases": HEAD + f"  mapRoles: {json.dumps(LAUGHS)}\n",
    "deeper than 100": "[" * 100_000,
    "limit of 8 MiB": "#" * (9 << 20),
    "not a text file": "\0\0\0",
    "UTF-16 without a byte order mark; save it as UTF-8": BLOCK.encode("utf-16-le").decode("ascii"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_it_cannot_judge_exits_2_and_names_the_file(aws, tmp_path, message):
    (tmp_path / "bad.yaml").write_text(REFUSED[message])
    done = aws.run("check", tmp_path / "bad.yaml")
    assert done.returncode == 2 and "bad.yaml" in done.stderr and message in done.stderr


BAD_ROWS = "# é 'a' \"b\" \\\n\n" + "".join(row(f"bad-{name}") for name in "zyxwvz")
BAD_OBJECT = OBJECT | {"data": {"mapRoles": BAD_ROWS}}
INDENTED = "".join(f"    {line}\n" for line in BAD_ROWS.splitlines())
# Each has the rows `bad-z` to `bad-v`, and `bad-z` again.
STYLES = {
    "block": f"{HEAD}  mapRoles: |\n{INDENTED}",
    "block-with-anchor-and-comment": f"{HEAD}  mapRoles: &rows\n   |+ # the rows\n\n{INDENTED}\n\n",
    "json": json.dumps(BAD_OBJECT, indent=2),
    "json-on-one-line": json.dumps(BAD_OBJECT, ensure_ascii=False),
    "json-with-escaped-spaces": json.dumps(BAD_OBJECT).replace("\\n  ", "\\u000a\\u0020 "),
    "double-quoted": yaml.safe_dump(BAD_OBJECT, default_style='"', width=60),
    "single-quoted": yaml.safe_dump(BAD_OBJECT, default_style="'", width=1000, allow_unicode=True),
    "folded": yaml.safe_dump(BAD_OBJECT, default_style=">", allow_unicode=True),
}


@pytest.mark.parametrize("style", STYLES)
def test_line_and_column_are_the_files_and_give_the_order(aws, style):
    lines = STYLES[style].split("\n")
    findings = aws.report("check", "-", stdin=STYLES[style])["findings"]
    # A finding points at the last row with its ARN.
    assert [finding["subject"] for finding in findings] == ["bad-y", "bad-x", "bad-w", "bad-v", "bad-z"]
    text = aws.run("check", "-", stdin=STYLES[style]).stdout
    for finding in findings:
        line, column = finding["location"]["line"], finding["location"]["column"]
        from_there = "\n".join(lines[line - 1 :])[column - 1 :]
        assert re.match(rf"-[\s\\]+rolearn:[\s\\]+{finding['subject']}", from_there), from_there
        assert f"--> stdin:{line}:{column}\n" in text


def test_a_control_character_is_named_with_its_line(aws):
    done = aws.run("check", "-", stdin=BLOCK.replace("namespace", "name\x1bspace"))
    assert done.returncode == 2
    assert "stdin: line 4: the control character U+001B is not allowed" in done.stderr


def test_a_what_if_points_into_the_file_in_order_also_for_what_is_suppressed(aws, tmp_path):
    aws.load({"clusters": {"prod": {}}})
    config = tmp_path / "auditor.toml"
    config.write_text('[[suppress]]\nrule = "invalid-role-arn"\nreason = "known"\n')
    change = ["what-if", "aws-auth", "prod", "-"]
    active = aws.report(*change, stdin=STYLES["block"])["findings"]
    suppressed = aws.report(*change, "--config", config, stdin=STYLES["block"])["suppressed"]
    for findings in (active, [each["finding"] for each in suppressed]):
        assert [finding["location"]["line"] for finding in findings] == [12, 15, 18, 21, 24]


NODE = "arn:aws:iam::111122223333:role/node"
TO_COME = "arn:aws:iam::${ACCOUNT_ID}:role/node"


def with_rows(rows):
    return yaml.safe_dump(OBJECT | {"data": {"mapRoles": rows}})


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


@pytest.mark.parametrize("kind", ["EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX"])
def test_a_nodes_row_is_judged_without_an_account(aws, kind):
    sound = row(NODE, kind)
    for rows, expected in [
        (sound, []),
        (sound.replace(", system:nodes", ""), ["wrong-node-identity"]),
        (sound.replace("system:nodes", "system:nodes, system:masters"), ["privileged-node-role"]),
    ]:
        report = aws.report("check", "-", stdin=with_rows(rows))
        assert (rules(report), report["status"]) == (expected, len(expected))
    assert not aws.calls


def test_a_cluster_judges_such_a_row_only_if_nodes_use_its_role(aws):
    aws.load({"roles": {"idle": None}, "clusters": {"prod": {}}})
    rows = row(f"arn:aws:iam::{ACCOUNT}:role/idle").replace("system:nodes", "system:masters")
    report = aws.report("what-if", "aws-auth", "prod", "-", stdin=with_rows(rows))
    assert not {"wrong-node-identity", "privileged-node-role"} & set(rules(report))


@pytest.mark.parametrize("rows", ["[]", "[ ]\n", "---\n[]\n", "[] # none", "# - rolearn: old\n", "null", "", None])
def test_an_empty_list_gets_the_warning_of_an_absent_key(aws, rows):
    absent = aws.run("check", "-", stdin=yaml.safe_dump(OBJECT | {"data": {}}))
    empty = aws.run("check", "-", stdin=with_rows(rows))
    assert empty.returncode == 0 and empty.stderr == absent.stderr and "maps no nodes" in empty.stderr


@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps], ids=["yaml", "json"])
def test_a_patch_is_judged_and_warned_of_only_if_it_empties_the_roles(aws, dump):
    assert rules(aws.report("check", "-", stdin=dump({"data": {"mapRoles": ROWS}}))) == ["blank-role-arn"]
    for data, is_warned in [({"mapUsers": "[]"}, False), ({"mapRoles": "[]"}, True), ({"mapRoles": None}, True)]:
        done = aws.run("check", "-", stdin=dump({"data": data}))
        assert (done.returncode, "maps no nodes" in done.stderr) == (0, is_warned)


def test_a_what_if_refuses_a_patch(aws):
    done = aws.run("what-if", "aws-auth", "prod", "-", stdin=json.dumps({"data": {"mapRoles": ROWS}}))
    assert done.returncode == 2 and "a patch, not a whole ConfigMap" in done.stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (BLOCK + "${NODE_ROWS}\n", "render it first, probably with `envsubst`"),
        (HEAD + "  mapRoles: ${rows}\n", "render it first, probably with Terraform's `templatefile`"),
        (BLOCK + "    %{ endfor ~}\n", "render it first, probably with Terraform's `templatefile`"),
        ("{{- if .Values.enabled }}\n" + BLOCK + "{{- end }}\n", "render it first, probably with `helm template`"),
        ("kind: EC2NodeClass\n", "`eks-role-auditor what-if manifest CLUSTER FILE`"),
        (ROWS, "bare list of rows"),
    ],
    ids=["envsubst", "all-of-the-rows", "directive", "helm", "node-class", "rows"],
)
def test_a_refusal_says_what_to_do_instead(aws, content, advice):
    done = aws.run("check", "-", stdin=content)
    assert (done.returncode, done.stdout) == (2, "") and advice in done.stderr


def test_placeholders_are_allowed_on_request_and_the_rest_is_judged(aws):
    rows = row(TO_COME) + row("${JOBS_ROLE_ARN}")
    findings = aws.report("check", "-", stdin=with_rows(rows))["findings"]
    assert ["--allow-placeholders" in finding["fix"]["summary"] for finding in findings] == [True, True]
    for more, expected in [
        ("", []),
        (row(""), ["blank-role-arn"]),
        (row(TO_COME.replace("role/", "instance-profile/")), ["invalid-role-arn"]),
    ]:
        assert rules(aws.report("check", "-", "--allow-placeholders", stdin=with_rows(rows + more))) == expected


def test_a_clusters_placeholder_is_not_excused(aws):
    aws.load({"clusters": {"prod": {}}})
    for form in ["text", "json", "markdown", "sarif"]:
        output = aws.run("what-if", "aws-auth", "prod", "-", "--format", form, stdin=with_rows(row(TO_COME))).stdout
        assert "invalid-role-arn" in output and "--allow-placeholders" not in output
