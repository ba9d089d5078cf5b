//! A mistake in a world is refused, so that no case can quietly test something else.

use serde::Deserialize;
use serde_json::Value;

use crate::tests::files;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mistake {
    world: Value,
    /// What the refusal must name.
    names: String,
}

#[test]
fn a_world_with_a_mistake_is_refused() {
    let path = files::cases_folder().join("refused-worlds.yaml");
    let mistakes: Vec<Mistake> = files::read_yaml(&path).unwrap();
    for mistake in mistakes {
        let Err(refusal) = super::snapshot(&mistake.world) else {
            panic!("{} was accepted", mistake.world);
        };
        assert!(
            refusal.contains(&mistake.names),
            "{refusal} does not name {}",
            mistake.names
        );
    }
}
