//! The flags that say where a server is, and whom to trust there.

use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("fingerprint", |flag| flag.requires("tls")))]
#[command(mut_arg("ca", |flag| flag.requires("tls")))]
pub struct ServerOptions {
    /// The server; the port may be left out. ws://HOST:PORT or wss://HOST:PORT goes in by its site
    #[arg(long, value_name = "HOST:PORT", default_value = "localhost")]
    pub(super) server: String,
    /// Connect through TLS, by default to port 7443, and trust the system's certificates
    #[arg(long)]
    pub(super) tls: bool,
    #[command(flatten)]
    pub(super) trust: TrustOptions,
}

/// With neither, the system's certificates are trusted.
#[derive(clap::Args)]
pub struct TrustOptions {
    /// Trust the certificate with this SHA-256, which the server prints as it starts
    #[arg(long, value_name = "SHA256", value_parser = fingerprint)]
    pub(super) fingerprint: Option<[u8; 32]>,
    /// Trust the authorities in this PEM file
    #[arg(long, value_name = "FILE", conflicts_with = "fingerprint")]
    pub(super) ca: Option<PathBuf>,
}

impl TrustOptions {
    pub fn is_given(&self) -> bool {
        self.fingerprint.is_some() || self.ca.is_some()
    }
}

fn fingerprint(text: &str) -> Result<[u8; 32], &'static str> {
    hex::FromHex::from_hex(text.trim().replace(':', ""))
        .map_err(|_| "give the 64 hexadecimal digits that the server prints")
}
