//! Imports a class list.

use anyhow::{Context, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use matchline_protocol::JoinLink;

use super::replies::Reply;
use crate::access::Viewer;
use crate::class::{Enrolment, ImportOptions};
use crate::server::services::Services;
use crate::store::{Change, Reader};

/// The tokens are shown only once. So this waits for as long as the store may yet succeed, where
/// other orders give up with an error.
pub async fn import(
    services: &Services,
    list: String,
    options: ImportOptions,
    link: Option<JoinLink>,
) -> anyhow::Result<Reply> {
    ensure!(
        services.store.trouble().is_none(),
        "the server cannot store anything at present; see its log"
    );
    let _turn = services.account_turns.lock().await;
    let barrier = services.store.submit(Change::Barrier);
    barrier.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    let is_dry_run = options.dry_run;
    let folder = services.config.data().to_owned();
    let plan = move || {
        let list = BASE64_STANDARD
            .decode(list)
            .context("the list is not base64")?;
        let reader = Reader::open(&folder)?;
        let mut registered = reader.class(&Viewer::owner())?;
        for account in reader.accounts()? {
            // The key must have the name as it was registered.
            let details = registered.remove(&account.name).unwrap_or_default();
            if account.token_hash.is_some() {
                registered.insert(account.name, details);
            }
        }
        let unix_ms = jiff::Timestamp::now().as_millisecond();
        Enrolment::plan(&list, &options, &registered, link.as_ref(), unix_ms)
    };
    let Enrolment {
        accounts,
        mut report,
    } = tokio::task::spawn_blocking(plan).await??;
    if is_dry_run {
        report.tokens.rows.clear();
    } else {
        let receipt = services.coordinator.enrol(accounts)?;
        receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    }
    Ok(Reply::ClassImported {
        tokens_csv: report.tokens.to_csv(),
        report,
    })
}
