//! The cluster's aws-auth, and the part of the table that holds its versions.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::world::World;
use crate::core::ledger::Place;
use crate::core::ledger::history::{Harm, TextId, VersionStore, VersionText, Versions};
use crate::core::ledger::index::Fingerprint;
use crate::core::model::{ConfigMap, Failure, Read};

/// There are so few texts that an edit often brings an earlier one back.
const TEXTS: usize = 8;

#[derive(Default)]
pub struct Archive {
    /// Each edit's time and text, the oldest first. A text is a number, and only 0 and 1 are good.
    edits: RefCell<Vec<(Timestamp, usize)>>,
    pub list: RefCell<Versions>,
    texts: RefCell<BTreeMap<TextId, VersionText>>,
}

fn aws_auth(text: usize) -> Read<ConfigMap> {
    Read::Found(ConfigMap {
        data: [("mapRoles".to_owned(), format!("- rolearn: r{text}"))].into(),
        managers: Vec::new(),
    })
}

fn is_good(text: usize) -> bool {
    text < 2
}

impl Archive {
    /// Good texts stop coming after the first few edits of some histories, so that the last good
    /// one has to outlive many others.
    pub fn edit(&self, world: &World) {
        let stays_broken = world.seed.is_multiple_of(2) && self.edits.borrow().len() > 5;
        let first = if stays_broken { 2 } else { 0 };
        let text = first + world.number_below(TEXTS - first);
        self.edits.borrow_mut().push((world.now.get(), text));
    }

    fn text_at(&self, time: Timestamp) -> usize {
        let edits = self.edits.borrow();
        let last = edits.iter().rfind(|&&(edited, _)| edited <= time);
        last.map_or(0, |&(_, text)| text)
    }

    /// What a look at this time reads, and what it makes of that.
    pub fn read(&self, time: Timestamp) -> (Read<ConfigMap>, Harm) {
        let text = self.text_at(time);
        let harm = if is_good(text) {
            Harm::None
        } else {
            Harm::at([time])
        };
        (aws_auth(text), harm)
    }

    /// This must hold of every list that is written, whatever has failed.
    fn assert_is_true(&self, next: &Versions, seed: u64) {
        let versions = next.all();
        assert!(versions.len() <= 21, "seed {seed}: too many versions");
        for pair in versions.windows(2) {
            let is_in_order = pair[0].number < pair[1].number && pair[0].seen <= pair[1].seen;
            assert!(is_in_order, "seed {seed}: {pair:?}");
        }
        for version in versions {
            let text = self.text_at(version.seen);
            assert_eq!(
                version.fingerprint,
                Fingerprint::of(&aws_auth(text)),
                "seed {seed}"
            );
            assert_eq!(version.broke, !is_good(text), "seed {seed}");
        }
        let last_good = |list: &Versions| list.last_good().map(|version| version.number);
        assert!(
            last_good(next) >= last_good(&self.list.borrow()),
            "seed {seed}: the last good version was dropped"
        );
    }

    fn assert_has_every_listed_text(&self, seed: u64) {
        for version in self.list.borrow().all() {
            let has_text = self.texts.borrow().contains_key(&version.text_id());
            assert!(has_text, "seed {seed}: {version:?} has no text");
        }
    }

    /// This must hold once a look has entered a new version and nothing has failed.
    pub fn assert_is_up_to_date(&self, world: &World) {
        let seed = world.seed;
        let list = self.list.borrow();
        let (present, _) = self.read(world.now.get());
        let texts = self.texts.borrow();
        let newest = &texts[&list.newest().unwrap().text_id()];
        assert_eq!(newest.config_map().as_ref(), present.found(), "seed {seed}");
        assert_eq!(
            texts.len(),
            list.all().len(),
            "seed {seed}: a text is left over"
        );
    }

    /// An edit that no look has seen the like of.
    pub fn make_last_edit(&self, world: &World) {
        self.edits.borrow_mut().push((world.now.get(), TEXTS));
    }
}

impl VersionStore for World {
    async fn versions(&self, _: &Place) -> Result<Versions, Failure> {
        self.call(|| self.archive.list.borrow().clone()).await
    }

    async fn advance_versions(&self, _: &Place, versions: &Versions) -> Result<bool, Failure> {
        let archive = &self.archive;
        self.call(|| {
            let is_next = archive.list.borrow().revision + 1 == versions.revision;
            if is_next {
                archive.assert_is_true(versions, self.seed);
                archive.list.replace(versions.clone());
                archive.assert_has_every_listed_text(self.seed);
            }
            is_next
        })
        .await
    }

    async fn text(&self, _: &Place, id: &TextId) -> Result<Option<VersionText>, Failure> {
        self.call(|| self.archive.texts.borrow().get(id).cloned())
            .await
    }

    async fn put_text(&self, _: &Place, id: &TextId, text: &VersionText) -> Result<(), Failure> {
        self.call(|| {
            self.archive
                .texts
                .borrow_mut()
                .insert(id.clone(), text.clone());
        })
        .await
    }

    async fn text_ids(&self, _: &Place) -> Result<Vec<TextId>, Failure> {
        self.call(|| self.archive.texts.borrow().keys().cloned().collect())
            .await
    }

    async fn delete_text(&self, _: &Place, id: &TextId) -> Result<(), Failure> {
        self.call(|| {
            self.archive.texts.borrow_mut().remove(id);
            self.archive.assert_has_every_listed_text(self.seed);
        })
        .await
    }
}
