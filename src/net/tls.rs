//! The server's certificate.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};
use tokio_rustls::TlsAcceptor;

pub struct Identity {
    pub acceptor: TlsAcceptor,
    /// The SHA-256 of the first certificate, in hexadecimal.
    pub fingerprint: String,
}

impl Identity {
    /// From PEM files, which may be one and the same.
    pub fn load(certificate: &Path, key: &Path) -> anyhow::Result<Self> {
        let read = |path: &Path| {
            let text = std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            anyhow::Ok(text.trim_start_matches('\u{feff}').to_owned())
        };
        let chain = CertificateDer::pem_slice_iter(read(certificate)?.as_bytes())
            .collect::<Result<Vec<_>, _>>()
            .unwrap_or_default();
        let first = chain.first().with_context(|| {
            format!(
                "{} holds no certificate; give a PEM file",
                certificate.display()
            )
        })?;
        let fingerprint = hex::encode(Sha256::digest(first));
        let secret = PrivateKeyDer::from_pem_slice(read(key)?.as_bytes());
        let secret = secret.with_context(|| {
            format!(
                "{} holds no private key; give an unencrypted PEM file",
                key.display()
            )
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
                "cannot use {} with the key {}; they must belong together, and the certificate \
                 needs a subjectAltName",
                certificate.display(),
                key.display()
            )
        })?;
        Ok(Self {
            acceptor: Arc::new(config).into(),
            fingerprint,
        })
    }

    /// A new certificate and its key, as one PEM text.
    pub fn self_signed() -> anyhow::Result<String> {
        let made = rcgen::generate_simple_self_signed(
            ["localhost", "127.0.0.1", "::1"].map(String::from),
        )?;
        Ok(made.cert.pem() + &made.signing_key.serialize_pem())
    }
}
