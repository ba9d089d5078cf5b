//! Compares text with a `.snap` file, through insta.
//!
//! On a difference, insta prints it and writes the new text to a `.snap.new` file. With
//! `INSTA_UPDATE=always` in the environment, it rewrites the `.snap` file instead.

use std::path::Path;

use super::files;

/// Compares with `tests/snapshots/NAME.snap`.
pub fn assert_matches(name: &str, text: &str) {
    assert_matches_in(&files::tests_folder().join("snapshots"), name, text);
}

pub fn assert_matches_in(folder: &Path, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(folder);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// What a stream that is not a terminal gets of coloured text.
pub fn without_colour(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// The first and last lines of a long text, and the size of the whole.
pub fn head_and_tail(text: &str, lines_at_each_end: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let head = lines[..lines_at_each_end].join("\n");
    let tail = lines[lines.len() - lines_at_each_end..].join("\n");
    format!(
        "{head}\n[… {} lines and {} bytes in all …]\n{tail}",
        lines.len(),
        text.len()
    )
}
