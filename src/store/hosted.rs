//! The statements and queries about hosted bots.

use matchline_protocol::Name;
use rusqlite::{Connection, params, params_from_iter};
use serde::Serialize;

use super::archives;
use super::change::HostedChange;
use super::ratings::{self, is_superseded};
use super::reader::{Reader, signed};
use super::sql::execute;
use crate::access::Viewer;
use crate::games::Verdict;
use crate::hosting::{BotFlags, HostedBots, Version, VersionContents, VersionKey, VersionStatus};
use crate::runner::Record;

/// How many of a player's logs are kept, besides those of tournaments.
const LOGS_KEPT: u64 = 500;
const LOG_COMPRESSION_LEVEL: i32 = 1;

/// A version as its author and staff see it.
#[derive(Debug, Serialize)]
pub struct VersionSummary {
    pub game: String,
    pub name: Name,
    pub version: u32,
    pub sha256: String,
    pub status: VersionStatus,
    pub submitted: String,
    /// Whether it is the one that plays now.
    pub in_play: bool,
    pub disabled: bool,
    pub baseline: bool,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub display_name: Option<String>,
    /// Whether its files were deleted, to make room.
    pub discarded: bool,
}

impl VersionSummary {
    pub fn is_of_same_bot(&self, other: &Self) -> bool {
        self.name == other.name && self.game == other.game
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum VersionView {
    Whole(VersionSummary),
    /// The version that plays now, which is all that others learn of a bot.
    InPlay {
        game: String,
        name: Name,
        version: u32,
        status: VersionStatus,
        in_play: bool,
        baseline: bool,
    },
}

pub fn write(db: &Connection, change: &HostedChange) -> anyhow::Result<()> {
    match change {
        HostedChange::NewVersion(version, contents) => {
            let details = serde_json::to_string(version)?;
            let contents = serde_json::to_string(contents)?;
            execute(
                db,
                "INSERT INTO versions (player, game, number, details, log, contents)
                 VALUES (?, ?, ?, ?, '', ?)",
                params![
                    version.name.as_str(),
                    version.game,
                    version.number,
                    details,
                    contents
                ],
            )?;
        }
        HostedChange::Version { version, log } => write_version(db, version, log)?,
        HostedChange::Discarded(version) => {
            let details = serde_json::to_string(version)?;
            execute(
                db,
                "UPDATE versions SET details = ? WHERE player = ? AND game = ? AND number = ?",
                params![details, version.name.as_str(), version.game, version.number],
            )?;
        }
        HostedChange::DeleteArchive(digest) => archives::delete(db, digest)?,
        HostedChange::Flags { game, name, flags } => {
            let values = params![name.as_str(), game, flags.is_disabled, flags.is_baseline];
            execute(db, "REPLACE INTO hosted_bots VALUES (?, ?, ?, ?)", values)?;
        }
        HostedChange::Log {
            name,
            match_id,
            is_in_tournament,
            stderr,
        } => {
            let packed = zstd::bulk::compress(stderr, LOG_COMPRESSION_LEVEL)?;
            let values = params![name.as_str(), match_id, is_in_tournament, packed];
            execute(db, "REPLACE INTO bot_logs VALUES (?, ?, ?, ?)", values)?;
            let trim = "DELETE FROM bot_logs
                        WHERE player = ?1 AND NOT kept AND match <=
                            (SELECT match FROM bot_logs WHERE player = ?1 AND NOT kept
                             ORDER BY match DESC LIMIT 1 OFFSET ?2)";
            execute(db, trim, params![name.as_str(), LOGS_KEPT])?;
        }
        HostedChange::WorkerToken {
            hash,
            revokes_others,
        } => {
            if *revokes_others {
                execute(db, "DELETE FROM worker_tokens", [])?;
            }
            execute(db, "INSERT OR IGNORE INTO worker_tokens VALUES (?)", [hash])?;
        }
    }
    Ok(())
}

fn write_version(db: &Connection, version: &Version, log: &str) -> anyhow::Result<()> {
    let player = version.name.as_str();
    let details = serde_json::to_string(version)?;
    execute(
        db,
        "INSERT INTO versions (player, game, number, details, log) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET details = ?4, log = ?5",
        params![player, version.game, version.number, details, log],
    )?;
    if version.status == VersionStatus::Ready
        && !is_superseded(db, &version.game, &version.name, version.number)?
    {
        ratings::restart(db, &version.game, &version.name)?;
    }
    Ok(())
}

pub enum ResultChange {
    Add,
    /// The match was counted, and has now been voided.
    Remove,
}

/// Changes the wins, draws and losses of the versions that played a match.
pub fn count_results(
    db: &Connection,
    record: &Record,
    change: ResultChange,
) -> rusqlite::Result<()> {
    let amount = match change {
        ResultChange::Add => 1,
        ResultChange::Remove => -1,
    };
    for (seat, number) in record.versions.iter().enumerate() {
        let Some(number) = number else { continue };
        let result = record.outcome.placings[seat].result;
        let [wins, draws, losses] = [Verdict::Win, Verdict::Draw, Verdict::Loss]
            .map(|each| i64::from(each == result) * amount);
        let player = record.players[seat].as_str();
        execute(
            db,
            "UPDATE versions SET wins = wins + ?, draws = draws + ?, losses = losses + ?
             WHERE player = ? AND game = ? AND number = ?",
            params![wins, draws, losses, player, record.game, number],
        )?;
    }
    Ok(())
}

impl Reader {
    pub fn hosted_bots(&self) -> anyhow::Result<HostedBots> {
        let mut bots = HostedBots::default();
        let sql = "SELECT details FROM versions ORDER BY player, game, number";
        self.rows(sql, [], |row| {
            bots.put(serde_json::from_str(row.get_ref(0)?.as_str()?)?);
            Ok(())
        })?;
        let sql = "SELECT player, game, disabled, baseline FROM hosted_bots";
        self.rows(sql, [], |row| {
            let (player, game, is_disabled, is_baseline): (String, String, _, _) =
                row.try_into()?;
            *bots.flags_mut(&game, &player.parse()?) = BotFlags {
                is_disabled,
                is_baseline,
            };
            Ok(())
        })?;
        Ok(bots)
    }

    /// The versions of every player, or of one, in order of player, game and number. Fails unless
    /// the viewer may see them whole.
    pub fn versions(
        &self,
        player: Option<&Name>,
        viewer: &Viewer,
    ) -> anyhow::Result<Vec<VersionSummary>> {
        match player {
            Some(player) => viewer.ensure_details_of(player)?,
            None => viewer.ensure_staff()?,
        }
        self.summaries(player, viewer)
    }

    /// As much of a player's versions as the viewer may see.
    pub fn version_views(
        &self,
        player: &Name,
        viewer: &Viewer,
    ) -> anyhow::Result<Vec<VersionView>> {
        let view = |summary: VersionSummary| {
            if viewer.sees_details_of(player) {
                return Some(VersionView::Whole(summary));
            }
            summary.in_play.then_some(VersionView::InPlay {
                game: summary.game,
                name: summary.name,
                version: summary.version,
                status: summary.status,
                in_play: true,
                baseline: summary.baseline,
            })
        };
        let summaries = self.summaries(Some(player), viewer)?;
        Ok(summaries.into_iter().filter_map(view).collect())
    }

    fn summaries(
        &self,
        player: Option<&Name>,
        viewer: &Viewer,
    ) -> anyhow::Result<Vec<VersionSummary>> {
        let condition = player.map_or("", |_| "WHERE player = ?");
        let sql = format!(
            "SELECT details, wins, draws, losses, coalesce(disabled, 0), coalesce(baseline, 0)
             FROM versions LEFT JOIN hosted_bots USING (player, game) {condition}
             ORDER BY player, game, number"
        );
        let mut summaries = self.rows(&sql, params_from_iter(player.map(Name::as_str)), |row| {
            let (details, wins, draws, losses, disabled, baseline): (String, _, _, _, _, _) =
                row.try_into()?;
            let Version {
                game,
                name,
                number,
                sha256,
                status,
                submitted_ms,
                is_discarded,
                ..
            } = serde_json::from_str(&details)?;
            let submitted = jiff::Timestamp::from_millisecond(submitted_ms)?.to_string();
            let display_name = self.display_name(&name, viewer)?;
            Ok(VersionSummary {
                game,
                name,
                version: number,
                sha256,
                status,
                submitted,
                in_play: false,
                disabled,
                baseline,
                wins,
                draws,
                losses,
                display_name,
                discarded: is_discarded,
            })
        })?;
        for of_one_bot in summaries.chunk_by_mut(VersionSummary::is_of_same_bot) {
            let mut versions = of_one_bot.iter_mut();
            if let Some(latest) = versions.rfind(|summary| summary.status == VersionStatus::Ready) {
                latest.in_play = !latest.disabled;
            }
        }
        Ok(summaries)
    }

    pub fn version_contents(
        &self,
        version: &VersionKey,
        viewer: &Viewer,
    ) -> anyhow::Result<VersionContents> {
        viewer.ensure_details_of(&version.name)?;
        let sql = "SELECT contents FROM versions
                   WHERE player = ? AND game = ? AND number = ? AND contents IS NOT NULL";
        let key = params![version.name.as_str(), version.game, version.number];
        let contents = self.row(sql, key, |row| {
            Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?)
        })?;
        Ok(contents.unwrap_or_default())
    }

    pub fn version_log(&self, version: &VersionKey, viewer: &Viewer) -> anyhow::Result<String> {
        viewer.ensure_details_of(&version.name)?;
        let sql = "SELECT log FROM versions WHERE player = ? AND game = ? AND number = ?";
        let key = params![version.name.as_str(), version.game, version.number];
        let log = self.row(sql, key, |row| Ok(row.get(0)?))?;
        Ok(log.unwrap_or_default())
    }

    /// What a player's hosted bot wrote to stderr in a match, if that is kept.
    pub fn bot_log(
        &self,
        name: &Name,
        match_id: u64,
        viewer: &Viewer,
    ) -> anyhow::Result<Option<String>> {
        viewer.ensure_details_of(name)?;
        match self.record(match_id)? {
            Some(record) => record.ensure_open_to(viewer)?,
            None if viewer.sees_logs_without_record() => {}
            None => return Ok(None),
        }
        let sql = "SELECT stderr FROM bot_logs WHERE player = ? AND match = ?";
        self.row(sql, params![name.as_str(), signed(match_id)], |row| {
            let stderr = zstd::decode_all(row.get_ref(0)?.as_blob()?)?;
            Ok(String::from_utf8_lossy(&stderr).into_owned())
        })
    }

    pub fn worker_token_hashes(&self) -> anyhow::Result<Vec<[u8; 32]>> {
        let sql = "SELECT token_hash FROM worker_tokens";
        self.rows(sql, [], |row| Ok(row.get(0)?))
    }
}
