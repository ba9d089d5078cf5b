//! `check`: the findings of an aws-auth manifest that belongs to no cluster.

use super::catalogue::RELEASED_RULES;
use super::{formats, product, snap};

const FAULTY: &str = "\
kind: Namespace
---
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data:
  mapRoles: |
    - rolearn:
      username: system:node:{{EC2PrivateDNSName}}
      groups: [system:bootstrappers, system:nodes]
    - rolearn: arn:aws:iam::111122223333:instance-profile/node
      username: system:node:{{EC2PrivateDNSName}}
      groups: [system:bootstrappers, system:nodes]
    - rolearn: arn:aws:iam::111122223333:role/ops
      username: ops
      groups: [viewers]
    - rolearn: arn:aws:iam::111122223333:role/ops
      username: ops
      groups: [editors]
  mapUsers: |
    - userarn: arn:aws:iam::111122223333:user/ana
      username: \"ana
";

const HEALTHY: &str = "\
kind: ConfigMap
metadata: {name: aws-auth}
data:
  mapRoles: |
    - rolearn: arn:aws:iam::111122223333:role/node
      username: system:node:{{EC2PrivateDNSName}}
      groups: [system:bootstrappers, system:nodes]
";

#[test]
fn findings_point_at_lines_of_the_file() {
    let mut outcome = product::check("./k8s/aws auth.yaml", FAULTY);
    outcome.keep_only(&RELEASED_RULES);
    assert_eq!(outcome.exit_code(), 1);
    formats::assert_every_format("check", &outcome);
}

#[test]
fn healthy_manifests_are_counted() {
    let outcome = product::check("aws-auth.yaml", &format!("{HEALTHY}---\n{HEALTHY}"));
    assert_eq!(outcome.exit_code(), 0);
    snap::assert_matches(
        "check-healthy-text",
        &snap::without_colour(&outcome.render("text")),
    );
}
