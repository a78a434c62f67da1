//! Keeps the TLS listener supplied with a certificate.

use matchline_bot_process::ReloadSignal;
use tokio::sync::watch;

use crate::config::Tls;
use crate::net::TlsIdentity;
use crate::store::Folder;

const SELF_SIGNED: &str = "tls.pem";

/// Loads the configured certificate, or else a self-signed one that is made once and kept. SIGHUP
/// reloads it.
pub fn load_and_watch(
    configured: Option<&Tls>,
    folder: &Folder,
) -> anyhow::Result<watch::Receiver<TlsIdentity>> {
    let own = folder.path.join(SELF_SIGNED);
    if configured.is_none() && !own.exists() {
        folder.write_secret(SELF_SIGNED, TlsIdentity::self_signed()?.as_bytes())?;
    }
    let Tls { certificate, key } = configured.cloned().unwrap_or(Tls {
        certificate: own.clone(),
        key: own,
    });
    let (sender, identity) = watch::channel(TlsIdentity::load(&certificate, &key)?);
    let mut signal = ReloadSignal::new()?;
    tokio::spawn(async move {
        loop {
            signal.next().await;
            match TlsIdentity::load(&certificate, &key) {
                Ok(identity) => {
                    let fingerprint = identity.fingerprint.to_string();
                    sender.send_replace(identity);
                    tracing::info!(fingerprint, "reloaded the certificate");
                }
                Err(error) => tracing::error!("keeping the old certificate: {error:#}"),
            }
        }
    });
    Ok(identity)
}
