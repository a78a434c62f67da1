//! Sets up and plays one local game.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use matchline_bot_process::{Bot, Transcript};
use matchline_protocol::Name;

use super::local_bot::{BotSource, LocalBot};
use super::played::{GameSeed, PlayedGame};
use crate::blocking_pool::BlockingPool;
use crate::games::{Audience, Fault, HousePlayer, Placing, Random, Rules, Table};
use crate::runner::{
    Abort, GameProcess, Journal, MatchStart, Occupant, ProcessSeat, Runner, StartOptions, end_line,
    house_seat, launch_of, replay_file,
};
use crate::uptime::Uptime;

/// A loss on time is put down to the machine's load if the bot spent this share of its time waiting
/// for a core.
const STARVED_SHARE: f64 = 0.25;
const MOST_TRIES: usize = 5;

/// What the games of a series have in common.
pub struct GameSetup {
    pub rules: Rules,
    pub narrated: bool,
    /// How long a bot may run after its game, to read the result.
    pub linger: Option<Duration>,
    pub save: Option<SaveOptions>,
    pub warn: WarningSink,
    pub uptime: Uptime,
}

/// Where transcripts go.
pub struct SaveOptions {
    pub folder: PathBuf,
    /// Whether every game's transcripts are kept, and not only those of notable games.
    pub keeps_all: bool,
}

/// Takes a warning for an author: the bot's name, the kind of warning, and its text.
pub type WarningSink = Arc<dyn Fn(&Name, &'static str, &str) + Send + Sync>;

impl SaveOptions {
    fn create_game_folder(&self, seed: GameSeed) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join(format!("{}-{}", seed.seed, seed.rotation));
        fs::create_dir_all(&folder).with_context(|| {
            let shown = folder.display();
            format!("cannot save in {shown}; give --save a folder that can be written")
        })?;
        Ok(folder)
    }

    /// Adds the game's story to its folder, or removes its transcripts if it is not to be kept.
    fn keep_or_remove(
        &self,
        folder: &Path,
        game: &PlayedGame,
        transcripts: &[Transcript],
    ) -> anyhow::Result<()> {
        if self.keeps_all || game.is_notable() {
            for transcript in transcripts {
                transcript.ensure_written()?;
            }
            write(&folder.join("match.txt"), game.story.as_bytes())?;
            if let Some(extension) = &game.replay_extension
                && let Some(file) = replay_file(&game.journal)
            {
                write(&folder.join(format!("replay.{extension}")), &file)?;
            }
        } else {
            // Only the transcripts are removed, in case the folder was there before.
            for name in &game.players {
                let _ = fs::remove_file(transcript_path(folder, name));
            }
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn transcript_path(folder: &Path, name: &Name) -> PathBuf {
    folder.join(format!("{name}.log"))
}

impl GameSetup {
    pub async fn play(&self, bots: &[LocalBot], seed: GameSeed) -> anyhow::Result<PlayedGame> {
        for _ in 0..MOST_TRIES {
            if let Some(game) = self.try_to_play(bots, seed).await? {
                return Ok(game);
            }
        }
        bail!("this machine stalls too often for the game's own clock; give fewer --jobs")
    }

    /// `None` if this process stalled, and the game's own clock may have held that against a bot.
    async fn try_to_play(
        &self,
        bots: &[LocalBot],
        seed: GameSeed,
    ) -> anyhow::Result<Option<PlayedGame>> {
        let rules = &self.rules;
        let mut seated = bots.iter().collect::<Vec<_>>();
        seated.rotate_right(seed.rotation % bots.len());
        let players: Vec<_> = seated.iter().map(|bot| bot.name.clone()).collect();
        let folder = match &self.save {
            Some(save) => Some(save.create_game_folder(seed)?),
            None => None,
        };
        let mut transcripts = Vec::new();
        let mut occupants = Vec::new();
        for bot in &seated {
            let transcript = match (&folder, &bot.source) {
                (Some(folder), BotSource::Process(_)) => {
                    Some(Transcript::create(&transcript_path(folder, &bot.name))?)
                }
                _ => None,
            };
            transcripts.extend(transcript.clone());
            occupants.push(self.take_seat(bot, seed, transcript)?);
        }
        for (index, occupant) in occupants.iter_mut().enumerate() {
            if let Occupant::Player(seat) = occupant {
                let start = MatchStart::local(rules, &players, index);
                seat.bot.announce(start.details());
            }
        }

        let mut table = if self.narrated || folder.is_some() {
            Table::narrated(rules, &players, seed.seed, Audience::Everyone)
        } else {
            Table::new(rules, &players, seed.seed)
        };
        let journal = Journal::default();
        let process = GameProcess::new(
            rules,
            rules.clock,
            &players,
            seed.seed,
            StartOptions::default(),
        );
        let started = jiff::Timestamp::now();
        let began = Instant::now();
        let seats = Occupant::seats(&mut occupants);
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &self.uptime)
            .with_process(process)
            .play()
            .await;
        if let Some(diagnosis) = played.failure_of_the_game() {
            bail!("in the game with seed {seed}, {diagnosis}");
        }
        if played.abort == Some(Abort::Freeze) {
            return Ok(None);
        }
        if let Some(trouble) = played.diagnosis.as_ref().or(played.warning.as_ref()) {
            (self.warn)(&Name::resembling(rules.game.name, 1), "game", trouble);
        }

        let mut failed_runs = vec![0; players.len()];
        let mut is_decided_by_load = false;
        for (index, occupant) in occupants.into_iter().enumerate() {
            let Occupant::Player(mut seat) = occupant else {
                continue;
            };
            let placing = &played.outcome.placings[index];
            let used = played.used[index];
            failed_runs[index] = seat.failed_runs;
            if placing.fault == Some(Fault::Timeout)
                && seat.bot.time_without_a_core() > used.mul_f64(STARVED_SHARE)
            {
                is_decided_by_load = true;
            }
            if let Some(time) = self.linger {
                let end = end_line(0, seed.seed, &played.outcome, index);
                seat.bot.linger(&end, time).await;
            }
            self.stop_bot(&mut seat, seated[index], placing, used)
                .await?;
        }
        let journal = journal.text().clone();
        let story = table.story().into();
        let game = PlayedGame {
            seed,
            players,
            outcome: played.outcome,
            used: played.used,
            failed_runs,
            is_decided_by_load,
            journal,
            replay_extension: played.replay_extension,
            story,
            started,
            duration: began.elapsed(),
        };
        if let Some(save) = &self.save
            && let Some(folder) = &folder
        {
            save.keep_or_remove(folder, &game, &transcripts)?;
        }
        Ok(Some(game))
    }

    /// Stops a bot and explains its fault. It is an error if the bot turns out not to start at all.
    async fn stop_bot(
        &self,
        seat: &mut ProcessSeat,
        bot: &LocalBot,
        placing: &Placing,
        used: Duration,
    ) -> anyhow::Result<()> {
        let has_printed = seat.bot.has_printed();
        let exit = seat.bot.stop().await;
        if has_printed && placing.fault.is_none() && !exit.failed() {
            bot.mark_known_to_start();
        }
        let time_to_print = if has_printed { used } else { Duration::ZERO };
        bot.confirm_start(time_to_print).await?;
        if !seat.has_spoken {
            let mut warnings = seat.warnings.iter();
            if let Some(missing) = warnings.find(|warning| warning.kind == "missing") {
                bail!("{}: cannot start: {}", bot.name, missing.text);
            }
            if exit.lacks_program() {
                bail!("{}: cannot start: it {exit}", bot.name);
            }
        }
        // A game without turns need not say that a bot has crashed.
        let has_crashed_unseen = !self.rules.game.has_turns() && exit.failed();
        if has_crashed_unseen || (placing.fault.is_some() && exit.is_worth_reporting()) {
            (self.warn)(&bot.name, "exit", &format!("it {exit}"));
        }
        Ok(())
    }

    fn take_seat(
        &self,
        bot: &LocalBot,
        seed: GameSeed,
        transcript: Option<Transcript>,
    ) -> anyhow::Result<Occupant<ProcessSeat>> {
        let game = self.rules.game;
        let name = &bot.name;
        let launch = match &bot.source {
            BotSource::Process(launch) => launch.clone(),
            BotSource::House(level) => {
                let own_seed = seed.seed.wrapping_add((seed.rotation as u64) << 48);
                let random = Random::new(own_seed, name.as_str());
                match game.source.house(*level, random) {
                    // It runs like any other process, so that its faults are explained too.
                    Some(HousePlayer::Command(command)) => launch_of(command),
                    _ => {
                        let seat = house_seat(game, *level, name, own_seed, BlockingPool::single());
                        return Ok(Occupant::House(seat));
                    }
                }
            }
        };
        let mut seat = ProcessSeat::new(Bot::start_player(&launch, transcript)?, game);
        let warn = self.warn.clone();
        let name = name.clone();
        seat.on_warning = Box::new(move |kind, text| warn(&name, kind, text));
        Ok(Occupant::Player(seat))
    }
}
