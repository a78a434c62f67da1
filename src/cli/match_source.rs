//! Where a stored match is read from: a data folder, or a server's site.

use anyhow::{Context, ensure};
use matchline_protocol::TrustOptions;

use super::data::Data;
use super::site::SiteClient;
use crate::runner::{Record, Recording};

#[derive(clap::Args)]
#[command(mut_arg("fingerprint", |flag| flag.requires("server")))]
#[command(mut_arg("ca", |flag| flag.requires("server")))]
pub struct MatchSource {
    /// Fetch the match from a server's site, such as http://192.168.1.20:7480, in place of a data
    /// folder
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// With --server, your token, for a match that is not public
    #[arg(long, env = "MATCHLINE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[command(flatten)]
    trust: TrustOptions,
    #[command(flatten)]
    data: Data,
}

impl MatchSource {
    /// The match's record and its journal.
    pub async fn load(&self, id: u64) -> anyhow::Result<(Record, String)> {
        if let Some(server) = &self.server {
            return fetch(
                &SiteClient::new(server, &self.trust, self.token.as_deref())?,
                id,
            )
            .await;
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

async fn fetch(site: &SiteClient, id: u64) -> anyhow::Result<(Record, String)> {
    let Recording {
        record,
        void,
        journal,
    } = site.get(&format!("/api/matches/{id}/recording")).await?;
    ensure!(
        record.outcome.placings.len() == record.players.len(),
        "{} sent a damaged record",
        site.url
    );
    // `published` drops the path of the game's folder, which must not be looked for here.
    let record = Record {
        void,
        ..record.published()
    };
    Ok((record, journal))
}
