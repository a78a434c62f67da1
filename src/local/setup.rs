//! Sets up and plays one local game.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use matchline_bot_process::{Bot, MatchDetails, Transcript};
use matchline_protocol::Name;

use super::loaded::LoadedPrograms;
use super::local_bot::{BotSource, LocalBot};
use super::played::{GameSeed, PlayedGame};
use super::saving::{SaveOptions, transcript_path};
use crate::blocking_pool::BlockingPool;
use crate::games::{Audience, Fault, HousePlayer, Placing, Random, Rules, Table};
use crate::runner::{
    GameProcess, Journal, MatchStart, Occupant, Played, ProcessSeat, Runner, StartOptions,
    end_line, house_seat, launch_of,
};
use crate::uptime::Uptime;

/// A loss on time is put down to the machine's load if the bot spent this share of its time waiting
/// for a core.
const STARVED_SHARE: f64 = 0.25;
const MOST_TRIES: usize = 5;

/// What the games of a series have in common.
pub struct GameSetup {
    pub rules: Rules,
    pub watched: Watched,
    /// How long a bot may run after its game, to read the result.
    pub linger: Option<Duration>,
    pub save: Option<SaveOptions>,
    pub warn: WarningSink,
    pub uptime: Uptime,
}

/// The games whose story or frames somebody will see.
#[derive(Clone, Copy)]
pub enum Watched {
    NoGame,
    FirstGame,
    AllGames,
}

/// Takes a warning for an author: the bot's name, the kind of warning, and its text.
pub type WarningSink = Arc<dyn Fn(&Name, &'static str, &str) + Send + Sync>;

impl Watched {
    /// `index` is a game's place in its series, from 0.
    pub fn includes(self, index: u64) -> bool {
        match self {
            Self::NoGame => false,
            Self::FirstGame => index == 0,
            Self::AllGames => true,
        }
    }
}

impl GameSetup {
    pub async fn play(
        &self,
        bots: &[LocalBot],
        seed: GameSeed,
        is_watched: bool,
        loaded: &mut LoadedPrograms,
    ) -> anyhow::Result<PlayedGame> {
        for _ in 0..MOST_TRIES {
            if let Some(game) = self.try_to_play(bots, seed, is_watched, loaded).await? {
                return Ok(game);
            }
        }
        bail!(
            "this machine stalls too often for the game's own clock; close other programs, or give \
             fewer --jobs"
        )
    }

    /// `None` if the game does not count: this process stalled, and the game's own clock may have
    /// held that against a bot; or a bot's process did not go on from its earlier game.
    async fn try_to_play(
        &self,
        bots: &[LocalBot],
        seed: GameSeed,
        is_watched: bool,
        loaded: &mut LoadedPrograms,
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
        for (index, bot) in seated.iter().enumerate() {
            let transcript = match (&folder, &bot.source) {
                (Some(folder), BotSource::Process(_)) => {
                    Some(Transcript::create(&transcript_path(folder, &bot.name))?)
                }
                _ => None,
            };
            transcripts.extend(transcript.clone());
            let details = MatchStart::local(rules, &players, index).details();
            let process = loaded.bots.remove(&bot.name).and_then(Bot::reuse);
            occupants.push(self.take_seat(bot, seed, details, process, transcript)?);
        }
        loaded.bots.clear();

        let mut table = if is_watched {
            Table::narrated(rules, &players, seed.seed, Audience::Everyone)
        } else {
            Table::new(rules, &players, seed.seed)
        };
        let journal = Journal::default();
        let options = StartOptions {
            idle: Some(loaded.referee.clone()),
            is_unwatched: !is_watched,
            ..StartOptions::default()
        };
        let process = GameProcess::new(rules, rules.clock, &players, seed.seed, options);
        let started = jiff::Timestamp::now();
        let began = Instant::now();
        let seats = Occupant::seats(&mut occupants);
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &self.uptime)
            .with_process(process)
            .play()
            .await;
        if self.note_bots_that_did_not_go_on(&seated, &occupants, &played) {
            return Ok(None);
        }
        if let Some(diagnosis) = played.failure_of_the_game() {
            bail!("in the game with seed {seed}, {diagnosis}");
        }
        if played.was_frozen() {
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
            if played.has_clean_end && self.may_keep(seated[index]) && seat.has_spoken {
                seated[index].mark_known_to_start();
                loaded.bots.insert(players[index].clone(), seat.bot);
                continue;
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

    /// A transcript is of one whole process, and `--linger` ends a bot's input.
    fn may_keep(&self, bot: &LocalBot) -> bool {
        self.save.is_none() && self.linger.is_none() && bot.can_go_on(self.rules.reuse())
    }

    /// Finds the bots whose process failed at the start of a later game, and has them started
    /// afresh from now on. Such a bot has made no move yet, so playing again favours nobody.
    fn note_bots_that_did_not_go_on(
        &self,
        seated: &[&LocalBot],
        occupants: &[Occupant<ProcessSeat>],
        played: &Played,
    ) -> bool {
        let mut has_found_any = false;
        for (index, occupant) in occupants.iter().enumerate() {
            if let Occupant::Player(seat) = occupant
                && seat.bot.is_reused()
                && !seat.has_spoken
                && played.outcome.placings[index].fault.is_some()
            {
                let text = "it did not go on to its next game, so it is started afresh for each";
                (self.warn)(&seated[index].name, "once", text);
                seated[index].mark_as_playing_only_once();
                has_found_any = true;
            }
        }
        has_found_any
    }

    /// Stops a bot and explains its fault. It is an error if the bot turns out not to start at all.
    async fn stop_bot(
        &self,
        seat: &mut ProcessSeat,
        bot: &LocalBot,
        placing: &Placing,
        used: Duration,
    ) -> anyhow::Result<()> {
        if seat.bot.is_reused() && placing.fault.is_some_and(|fault| fault != Fault::Timeout) {
            let text = "its fault came in a process that had played earlier games; with --save, \
                        each game has a new one";
            (self.warn)(&bot.name, "reused", text);
        }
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

    /// `process` is the bot's from the last game, if it goes on.
    fn take_seat(
        &self,
        bot: &LocalBot,
        seed: GameSeed,
        mut details: MatchDetails,
        process: Option<Bot>,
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
                    Some(HousePlayer::Command(command)) => {
                        details.house_seed = command.seed.map(|seed| seed.to_string());
                        launch_of(command)
                    }
                    _ => {
                        let pool = BlockingPool::single();
                        let seat = house_seat(game, *level, name, own_seed, pool, None);
                        return Ok(Occupant::House(seat));
                    }
                }
            }
        };
        let mut process = match process {
            Some(process) => process,
            None => Bot::start_player(&launch, transcript)?,
        };
        process.announce(details);
        let mut seat = ProcessSeat::new(process, game);
        let warn = self.warn.clone();
        let name = name.clone();
        seat.on_warning = Box::new(move |kind, text| warn(&name, kind, text));
        Ok(Occupant::Player(seat))
    }
}
