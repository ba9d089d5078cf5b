//! Reads the files that users name, up to a limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::core::config::Config;
use crate::core::input::{InputError, TextFile};

const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// Reads a file, or standard input for `-`, and refuses one of more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<TextFile, InputError> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    };
    let result = if is_stdin {
        read_at_most(io::stdin(), limit)
    } else {
        read_file(path, limit)
    };
    let bytes = result.map_err(|error| InputError::new(&name, error.to_string()))?;
    TextFile::decode(&name, &bytes)
}

/// Reads the configuration file. Without one, the defaults apply.
pub fn read_config(path: Option<&Path>) -> Result<Config, InputError> {
    match path {
        Some(path) => Config::parse(&read(path, MAX_CONFIG_BYTES)?),
        None => Ok(Config::default()),
    }
}

fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    // A regular file tells its size, so a huge one is refused without being read.
    if file.metadata()?.len() > limit {
        return Err(too_large(limit));
    }
    read_at_most(file, limit)
}

fn read_at_most(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MiB",
        limit >> 20
    ))
}
