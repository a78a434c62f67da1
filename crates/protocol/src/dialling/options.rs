//! The flags that say where a server is, and whom to trust there.

use std::path::PathBuf;

use super::fingerprint::Fingerprint;

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The server; the port may be left out. ws://HOST:PORT or wss://HOST:PORT goes in by its site
    /// [default: the one that you have joined, or localhost]
    #[arg(long, value_name = "HOST:PORT")]
    pub(super) server: Option<String>,
    /// Use TLS even to this machine, and by default port 7443
    #[arg(long)]
    pub(super) tls: bool,
    /// Send everything in the clear, tokens too, even to another machine
    #[arg(long, conflicts_with_all = ["tls", "fingerprint", "ca"])]
    #[arg(requires = "server")]
    pub(super) no_tls: bool,
    #[command(flatten)]
    pub(super) trust: TrustOptions,
    /// The certificate in the link that is being joined.
    #[arg(skip)]
    pub(super) linked_certificate: Option<Fingerprint>,
}

#[derive(clap::Args)]
pub struct TrustOptions {
    /// Trust the certificate with this SHA-256, which the server prints as it starts
    #[arg(long, value_name = "SHA256")]
    pub(super) fingerprint: Option<Fingerprint>,
    /// Trust the authorities in this PEM file
    #[arg(long, value_name = "FILE", conflicts_with = "fingerprint")]
    pub(super) ca: Option<PathBuf>,
}

impl ServerOptions {
    pub fn names_a_server(&self) -> bool {
        self.server.is_some()
    }

    /// For the server of a [`JoinLink`](super::JoinLink), and the link's certificate if it is at
    /// hand.
    pub fn use_joined(&mut self, server: &str, certificate: Option<Fingerprint>) {
        self.server = Some(server.into());
        self.tls = true;
        self.linked_certificate = certificate;
    }
}

impl TrustOptions {
    pub fn is_given(&self) -> bool {
        self.fingerprint.is_some() || self.ca.is_some()
    }
}
