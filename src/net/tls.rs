//! The server's certificate.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use matchline_protocol::Fingerprint;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

pub struct TlsIdentity {
    pub acceptor: TlsAcceptor,
    /// Of the first certificate.
    pub fingerprint: Fingerprint,
}

impl TlsIdentity {
    /// Reads two PEM files, which may be the same file.
    pub fn load(certificate: &Path, key: &Path) -> anyhow::Result<Self> {
        let certificate_file = certificate.display();
        let key_file = key.display();
        let chain: Vec<_> = CertificateDer::pem_slice_iter(read_pem(certificate)?.as_bytes())
            .collect::<Result<_, _>>()
            .unwrap_or_default();
        let first = chain
            .first()
            .with_context(|| format!("{certificate_file} holds no certificate; give a PEM file"))?;
        let fingerprint = Fingerprint::of(first);
        let secret =
            PrivateKeyDer::from_pem_slice(read_pem(key)?.as_bytes()).with_context(|| {
                format!("{key_file} holds no private key; give an unencrypted PEM file")
            })?;
        #[allow(
            deprecated,
            reason = "ring has no post-quantum exchange, but builds quickly with only a C compiler"
        )]
        let config =
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
                .with_safe_default_protocol_versions()?;
        let config = config.with_no_client_auth().with_single_cert(chain, secret);
        let config = config.with_context(|| {
            format!(
                "cannot use {certificate_file} with the key {key_file}; they must belong \
                 together, and the certificate needs a subjectAltName"
            )
        })?;
        Ok(Self {
            acceptor: Arc::new(config).into(),
            fingerprint,
        })
    }

    /// A new certificate and its key, as one PEM text.
    pub fn self_signed() -> anyhow::Result<String> {
        let hosts = ["localhost", "127.0.0.1", "::1"].map(String::from);
        let made = rcgen::generate_simple_self_signed(hosts)?;
        Ok(made.cert.pem() + &made.signing_key.serialize_pem())
    }
}

/// Drops the byte order mark that some editors add.
fn read_pem(path: &Path) -> anyhow::Result<String> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
