//! Which certificates a client trusts. Verification cannot be turned off.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use rustls_platform_verifier::BuilderVerifierExt;
use sha2::{Digest, Sha256};
use tokio_rustls::TlsConnector;

use super::options::TrustOptions;

pub fn connector(options: &TrustOptions) -> anyhow::Result<TlsConnector> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum exchange, but builds quickly with only a C compiler"
    )]
    let builder =
        ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()?;
    let builder = match (options.fingerprint, &options.ca) {
        (Some(fingerprint), _) => {
            let algorithms = builder.crypto_provider().signature_verification_algorithms;
            let verifier = Arc::new(PinnedCertificate {
                fingerprint,
                algorithms,
            });
            builder
                .dangerous()
                .with_custom_certificate_verifier(verifier)
        }
        (None, Some(path)) => builder.with_root_certificates(read_authorities(path)?),
        (None, None) => builder
            .with_platform_verifier()
            .context("cannot use the system's certificates; give --fingerprint or --ca")?,
    };
    Ok(Arc::new(builder.with_no_client_auth()).into())
}

fn read_authorities(path: &Path) -> anyhow::Result<RootCertStore> {
    let shown = path.display();
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {shown}"))?;
    let pem = text.trim_start_matches('\u{feff}').as_bytes();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
    ensure!(
        !roots.is_empty(),
        "{shown} holds no certificate; give --ca a PEM file"
    );
    Ok(roots)
}

/// Says why a handshake failed. `remedy` is the advice for a peer that does not speak TLS.
pub fn explain(error: &Error, remedy: &str) -> String {
    match error {
        Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure) => {
            "its certificate does not have that fingerprint; compare it with the one that the \
             server printed"
                .into()
        }
        Error::InvalidCertificate(why) => format!(
            "its certificate is refused ({why}). Give the --fingerprint that the server prints, \
             or with --ca the authority that signed a current certificate for this host name"
        ),
        _ => format!("it does not speak TLS ({error}); {remedy}"),
    }
}

/// Trusts one certificate, whatever its names and dates, and still makes the server prove that it
/// has the key.
#[derive(Debug)]
struct PinnedCertificate {
    fingerprint: [u8; 32],
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for PinnedCertificate {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if Sha256::digest(certificate)[..] == self.fingerprint {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(CertificateError::ApplicationVerificationFailure.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
