//! Groups what is unchecked by its remedy, so that one missing permission is one paragraph however
//! many clusters it concerns.

use std::collections::{BTreeMap, BTreeSet};

use crate::core::audit::{Hindrance, Report, UncheckedItem, distinct_sentences};
use crate::core::coverage::ChainCheck;
use crate::core::finding::Fix;
use crate::core::text::{code, list};

pub(super) struct UncheckedGroup<'r> {
    pub remedy: &'r Fix,
    members: Vec<(&'r UncheckedItem, &'r Hindrance)>,
}

/// In the order in which the report first has each remedy.
pub(super) fn groups(report: &Report) -> Vec<UncheckedGroup<'_>> {
    let mut groups = Vec::new();
    let mut positions = BTreeMap::new();
    for item in &report.unchecked {
        for hindrance in &item.hindrances {
            let remedy = &hindrance.remedy;
            let key = (&item.account, &remedy.summary, remedy.commands.items());
            let position = *positions.entry(key).or_insert(groups.len());
            if position == groups.len() {
                let members = Vec::new();
                groups.push(UncheckedGroup { remedy, members });
            }
            groups[position].members.push((item, hindrance));
        }
    }
    groups
}

impl UncheckedGroup<'_> {
    /// Which checks could not be made, and in which clusters.
    pub fn title(&self) -> String {
        let items = self.members.iter().map(|(item, _)| item);
        let checks: BTreeSet<ChainCheck> = items.clone().map(|item| item.check).collect();
        let clusters: BTreeSet<String> = items
            .clone()
            .map(|item| format!("{} ({})", code(&item.cluster), code(&item.region)))
            .collect();
        let accounts: BTreeSet<String> = items.map(|item| code(&item.account)).collect();
        let noun = if clusters.len() == 1 {
            "cluster"
        } else {
            "clusters"
        };
        format!(
            "Could not check {} in {noun} {} of account {}.",
            list(checks.into_iter().map(|check| in_words(check).to_owned())),
            list(clusters),
            list(accounts)
        )
    }

    pub fn why(&self) -> String {
        let hindrances = self.members.iter().map(|(_, hindrance)| hindrance);
        distinct_sentences(hindrances.map(|hindrance| hindrance.why.clone()))
    }
}

fn in_words(check: ChainCheck) -> &'static str {
    match check {
        ChainCheck::ClusterRole => "the cluster's role",
        ChainCheck::Cni => "the VPC CNI's role",
        ChainCheck::NodeClasses => "node classes",
        ChainCheck::Launches => "refused launches",
        ChainCheck::Access => "people's access",
    }
}
