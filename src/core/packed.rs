//! JSON, gzipped and in base64: how CloudWatch Logs delivers records, and how IAM travels through the queue.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

const MOST_UNPACKED: u64 = 32 << 20;

pub fn pack(value: &impl Serialize) -> Option<String> {
    let mut writer = std::io::BufWriter::new(GzEncoder::new(Vec::new(), Compression::default()));
    serde_json::to_writer(&mut writer, value).ok()?;
    Some(STANDARD.encode(writer.into_inner().ok()?.finish().ok()?))
}

pub fn unpack<T: DeserializeOwned>(text: &str) -> Option<T> {
    let mut json = Vec::new();
    GzDecoder::new(STANDARD.decode(text).ok()?.as_slice()).take(MOST_UNPACKED).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}
