//! The bots of a local match, each with a name of its own.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail};
use matchline_adapter::Launch;
use matchline_protocol::Name;

use crate::games::{Contender, Game, Level};

/// As long as a first reply gets for free.
const NAMING_TIME: Duration = Duration::from_secs(5);
/// A bot that lives this long without input has started.
const STARTING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Entrant {
    pub name: Name,
    pub player: Player,
    /// Shared between jobs.
    is_known_to_start: Arc<AtomicBool>,
}

#[derive(Clone)]
pub enum Player {
    House(Level),
    Process(Launch),
}

impl Entrant {
    /// Names the contenders, and fills up to `seats` with house bots.
    pub async fn enrol(
        game: &Game,
        contenders: Vec<Contender>,
        seats: usize,
        run_timeout: Duration,
    ) -> anyhow::Result<Vec<Self>> {
        let house = std::iter::repeat_with(|| Contender::Command { name: None, line: "house".into() });
        let mut entrants: Vec<Self> = Vec::new();
        for contender in contenders.into_iter().chain(house).take(seats) {
            let (wanted, player) = introduce(game, contender, run_timeout).await?;
            let is_free = |name: &Name| entrants.iter().all(|entrant| entrant.name != *name);
            let name = (1..).map(|twin| Name::resembling(&wanted, twin)).find(is_free).context("too many twins")?;
            if let Some(objection) = game.objection_to(name.as_str()) {
                bail!(objection);
            }
            entrants.push(Self { name, player, is_known_to_start: Arc::default() });
        }
        Ok(entrants)
    }

    /// A bot that was silent for a whole match may never have started, which is an error and not a result.
    pub async fn confirm_start(&self, has_printed: bool) -> anyhow::Result<()> {
        if let Player::Process(launch) = &self.player
            && !has_printed
            && !self.is_known_to_start.load(Ordering::Relaxed)
        {
            launch.probe(STARTING_TIME).await.with_context(|| self.name.clone())?;
        }
        self.is_known_to_start.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Moves directory bots to a copy under `scratch`. Their whole folder is copied, since they may share files.
    pub fn relocate(entrants: &mut [Self], scratch: &Path) -> anyhow::Result<()> {
        let copy = scratch.join("players");
        for entrant in entrants {
            if let Player::Process(Launch::Directory { path, .. }) = &mut entrant.player
                && let Some((folder, name)) = path.parent().zip(path.file_name())
            {
                if !copy.exists() {
                    dircpy::copy_dir(folder, &copy).with_context(|| format!("cannot copy {}", folder.display()))?;
                }
                let own = copy.join(name);
                if own.is_symlink() {
                    std::fs::remove_file(&own)
                        .and_then(|()| dircpy::copy_dir(path.canonicalize()?, &own))
                        .with_context(|| format!("cannot copy {}", path.display()))?;
                }
                *path = own;
            }
        }
        Ok(())
    }
}

async fn introduce(game: &Game, contender: Contender, run_timeout: Duration) -> anyhow::Result<(String, Player)> {
    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(match contender {
        Contender::Directory(path) => {
            let (name, launch) = (file_name(&path), Launch::Directory { path, run_timeout });
            launch.probe(Duration::ZERO).await?;
            (name, Player::Process(launch))
        }
        Contender::Command { name, line } => match (name, Level::from_house_name(line.trim())) {
            (name, Some(level)) => (name.unwrap_or_else(|| level.player_name(1).to_string()), Player::House(level)),
            (Some(name), None) => (name, Player::Process(Launch::Shell(line))),
            (None, None) => {
                let fallback = file_name(line.split_whitespace().next().unwrap_or_default().as_ref());
                let launch = Launch::Shell(line);
                let first_line = launch.probe(NAMING_TIME).await?;
                (first_line.as_deref().and_then(game.workshop.own_name).unwrap_or(fallback), Player::Process(launch))
            }
        },
    })
}
