//! Decides whether a certificate is the server's, and remembers it for the next time.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use rustls::pki_types::{CertificateDer, ServerName};

use super::config_folder::{certificate_file, replace_file};
use super::fingerprint::Fingerprint;
use super::tls::is_trusted_by_system;

const CHANGED: &str = "its certificate has changed, so someone may be posing as the server. \
                       Nothing was sent. Ask the organiser for the server's fingerprint, and give \
                       it once with --fingerprint";

/// Why a certificate may be taken. But for the first two, one that the system's authorities vouch
/// for is taken too, since such certificates are renewed often.
#[derive(Clone, Copy)]
pub enum Trust {
    /// The handshake has checked it against `--ca`.
    Authorities,
    Fingerprint(Fingerprint),
    /// It is the one in a link, and no other is remembered.
    Link(Fingerprint),
    /// It is the one that is remembered, or none is. In that case the user is told so.
    FirstUse {
        tell: fn(&str),
    },
    /// It is the one that is remembered.
    Remembered,
}

/// The file with the fingerprint of the certificate that was last trusted at a server.
pub struct KnownCertificate {
    /// Absent if there is no config folder.
    path: Option<PathBuf>,
    pub is_read_only: bool,
}

impl KnownCertificate {
    pub fn of(server_key: &str) -> Self {
        Self {
            path: certificate_file(server_key).ok(),
            is_read_only: false,
        }
    }

    /// The text is not parsed, so that a damaged file fits no certificate.
    fn read(&self) -> anyhow::Result<Option<String>> {
        let Some(path) = &self.path else {
            return Ok(None);
        };
        match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => text
                .map(|text| Some(text.trim().into()))
                .with_context(|| format!("cannot read {}; give --fingerprint", path.display())),
        }
    }

    fn save(&self, fingerprint: Fingerprint) -> anyhow::Result<()> {
        let path = self.path.as_ref().filter(|_| !self.is_read_only).context(
            "there is nowhere to remember its certificate; set MATCHLINE_CONFIG_DIR, or give \
             --fingerprint",
        )?;
        replace_file(path, &format!("{fingerprint}\n")).with_context(|| {
            format!(
                "cannot remember its certificate in {}; set MATCHLINE_CONFIG_DIR to a writable \
                 folder, or give --fingerprint",
                path.display()
            )
        })
    }
}

impl Trust {
    /// `chain` is that of a finished handshake, so the peer has proved that it has the key.
    pub fn check(
        self,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        known: &KnownCertificate,
    ) -> anyhow::Result<()> {
        let (certificate, intermediates) = chain.split_first().context("it has no certificate")?;
        let found = Fingerprint::of(certificate);
        let has_authority = || is_trusted_by_system(certificate, intermediates, name);
        let remembered = known.read();
        let is_remembered = matches!(&remembered, Ok(Some(text)) if *text == found.to_string());
        match self {
            Self::Fingerprint(wanted) if found != wanted => bail!(
                "its certificate does not have that fingerprint; compare it with the one that the \
                 server printed"
            ),
            Self::Link(wanted) if found != wanted && !has_authority() => bail!(
                "its certificate is not the one in the link; ask the organiser for a new link"
            ),
            _ if is_remembered => Ok(()),
            // Whoever can pose as the server can forge its plain HTTP pages too, and their links.
            Self::Link(_) => {
                ensure!(remembered?.is_none() || has_authority(), CHANGED);
                known.save(found)
            }
            Self::Remembered => {
                ensure!(
                    has_authority(),
                    "no authority vouches for its certificate. Give the --fingerprint that the \
                     server prints, or with --ca the authority that signed it"
                );
                Ok(())
            }
            Self::FirstUse { tell } if !has_authority() => {
                ensure!(remembered?.is_none(), CHANGED);
                known.save(found)?;
                tell(&format!(
                    "first use of this server; its certificate is remembered, with the \
                     fingerprint {found}"
                ));
                Ok(())
            }
            // These need no memory, so they also work where nothing can be written.
            Self::Authorities | Self::Fingerprint(_) | Self::FirstUse { .. } => {
                let _ = known.save(found);
                Ok(())
            }
        }
    }
}
