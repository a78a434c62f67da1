//! Where a stored match is read from: a data folder, or a server's site.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use matchline_protocol::printable;
use serde::Deserialize;

use super::data::Data;
use crate::runner::{Record, Recording};

const PATIENCE: Duration = Duration::from_secs(60);
/// More than any match's journal, as JSON.
const MOST_BYTES: u64 = 1 << 30;
const WEB_PORT: u16 = 7480;

#[derive(clap::Args)]
pub struct MatchSource {
    /// Fetch the match from a server's site, such as http://192.168.1.20:7480, in place of a data
    /// folder
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    data: Data,
}

#[derive(Deserialize)]
struct Problem {
    error: String,
}

impl MatchSource {
    /// The match's record and its journal.
    pub fn load(&self, id: u64) -> anyhow::Result<(Record, String)> {
        if let Some(server) = &self.server {
            return fetch(&site_address(server), id);
        }
        let reader = self
            .data
            .reader()
            .context("to fetch the match from a server's site, give --server URL")?;
        let record = reader.record(id)?;
        let record = record.with_context(|| {
            format!("there is no stored match {id}; `matchline matches` lists them")
        })?;
        Ok((record, reader.journal(id)?))
    }
}

/// Takes an address as it is copied from a browser, or a bare host.
fn site_address(typed: &str) -> String {
    let address = typed
        .trim()
        .split('#')
        .next()
        .unwrap_or_default()
        .trim_end_matches('/');
    if address.contains("://") {
        address.into()
    } else if address.contains(':') {
        format!("http://{address}")
    } else {
        format!("http://{address}:{WEB_PORT}")
    }
}

fn fetch(site: &str, id: u64) -> anyhow::Result<(Record, String)> {
    let advice = || {
        format!(
            "{site} does not answer as a Matchline site; give the address that you open in a \
             browser"
        )
    };
    let request = ureq::get(format!("{site}/api/matches/{id}/recording"));
    let request = request
        .config()
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE))
        .build();
    let mut response = match request.call() {
        Err(error) if error.to_string().contains("invalid peer certificate") => bail!(
            "cannot trust {site} ({error}). --server needs a certificate from a public authority; \
            the organiser can run this command with --data FOLDER"
        ),
        response => response.with_context(advice)?,
    };
    let body = response
        .body_mut()
        .with_config()
        .limit(MOST_BYTES)
        .read_to_vec()
        .with_context(advice)?;
    if !response.status().is_success() {
        let Problem { error } = serde_json::from_slice(&body).ok().with_context(advice)?;
        bail!("{site} says: {}", printable(&error));
    }
    let Recording {
        record,
        void,
        journal,
    } = serde_json::from_slice(&body).with_context(advice)?;
    ensure!(
        record.outcome.placings.len() == record.players.len(),
        "{site} sent a damaged record"
    );
    // A path from elsewhere must not be looked for here.
    Ok((
        Record {
            void,
            ..record.published()
        },
        journal,
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_is_taken_as_people_give_it() {
        for typed in [
            " box ",
            "box:7480",
            "http://box:7480/",
            "http://box:7480/#/match/3?at=2",
        ] {
            assert_eq!(super::site_address(typed), "http://box:7480", "{typed}");
        }
    }
}
