//! Files that are no manifests of aws-auth.

use super::{NODE, node_row, refusal};

#[test]
fn each_kind_of_file_gets_its_own_advice() {
    let rows = node_row(NODE);
    for (name, content, advice) in [
        (
            "file",
            "kind: ClusterConfig\niamIdentityMappings: []",
            "eksctl",
        ),
        ("file", "kind: Kustomization", "kubectl kustomize"),
        ("file", "resources: [aws-auth.yaml]", "kubectl kustomize"),
        (
            "file",
            "awsAuth:\n  mapRoles:\n  - rolearn: a",
            "helm template",
        ),
        ("chart/values.yaml", "resources: {cpu: 1}", "helm template"),
        (
            "file",
            "module \"eks\" {\n  a = \"${b}: c\"\n}",
            "what-if terraform-plan",
        ),
        ("file", "locals {\n  a = 1\n}", "what-if terraform-plan"),
        ("prod.tfvars", "roles = []", "what-if terraform-plan"),
        (
            "file",
            r#"{"format_version": "1.2", "terraform_version": "1"}"#,
            "terraform-plan FILE",
        ),
        (
            "file",
            "kind: Namespace\n---\nkind: EC2NodeClass",
            "what-if manifest CLUSTER FILE",
        ),
        ("file", "kind: NodeClass", "what-if manifest CLUSTER FILE"),
        ("file", rows.as_str(), "bare list of rows"),
        (
            "file",
            r#"[{"op": "add", "path": "/data/mapRoles"}]"#,
            "--type json",
        ),
    ] {
        let error = refusal(name, content, &[]);
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn any_other_file_gets_no_guess() {
    for content in ["", "kind: Namespace", "replicas: 2", "- a"] {
        assert_eq!(
            refusal("values/file", content, &[]),
            "values/file: it holds no ConfigMap named aws-auth in kube-system"
        );
    }
}
