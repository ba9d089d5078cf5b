//! Decides what is logged, for both entry points.

use tracing_subscriber::EnvFilter;

/// Lets through this crate's events of `level` and above, unless `RUST_LOG` says otherwise.
///
/// Other crates are silent by default, because the SDK's debug output holds request bodies.
pub fn log_filter(level: &str) -> EnvFilter {
    EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| EnvFilter::new(format!("eks_role_auditor={level}")))
}
