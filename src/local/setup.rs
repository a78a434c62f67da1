//! Sets up and plays one local game.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use matchline_bot_process::{Bot, Transcript};
use matchline_protocol::Name;

use super::participant::{BotSource, Participant};
use super::played::{GameSeed, PlayedGame};
use crate::blocking_pool::BlockingPool;
use crate::games::{Audience, Fault, House, Placing, Random, Rules, Table};
use crate::runner::{
    Journal, MatchStart, Occupant, ProcessSeat, RefereeProcess, Runner, StartOptions, end_line,
    house_seat, launch_of,
};
use crate::uptime::Uptime;

/// A loss on time is put down to the machine's load if the bot spent this share of its time waiting
/// for a core.
const STARVED_SHARE: f64 = 0.25;

/// What the games of a series have in common.
pub struct GameSetup {
    pub rules: Rules,
    pub narrated: bool,
    /// How long a bot may run after its game, to read the result.
    pub linger: Option<Duration>,
    pub save: Option<Saving>,
    pub warn: WarningSink,
    pub uptime: Uptime,
}

/// Where transcripts go.
pub struct Saving {
    pub folder: PathBuf,
    /// Whether those of games that need no look stay too.
    pub keeps_all: bool,
}

/// Hears what an author should know: about whom, of which kind, and what.
pub type WarningSink = Arc<dyn Fn(&Name, &'static str, &str) + Send + Sync>;

impl GameSetup {
    pub async fn play(
        &self,
        participants: &[Participant],
        seed: GameSeed,
    ) -> anyhow::Result<PlayedGame> {
        let rules = &self.rules;
        let mut seated = participants.iter().collect::<Vec<_>>();
        seated.rotate_right(seed.rotation % participants.len());
        let players: Vec<_> = seated
            .iter()
            .map(|participant| participant.name.clone())
            .collect();
        let folder = self.save.as_ref().map(|saving| {
            saving
                .folder
                .join(format!("{}-{}", seed.seed, seed.rotation))
        });
        let mut transcripts = Vec::new();
        let mut occupants = Vec::new();
        if let Some(folder) = &folder {
            fs::create_dir_all(folder).with_context(|| {
                format!(
                    "cannot save in {}; give --save a folder that can be written",
                    folder.display()
                )
            })?;
        }
        for participant in &seated {
            let transcript = match (&folder, &participant.source) {
                (Some(folder), BotSource::Process(_)) => Some(Transcript::create(
                    &folder.join(format!("{}.log", participant.name)),
                )?),
                _ => None,
            };
            transcripts.extend(transcript.clone());
            occupants.push(self.take_seat(participant, seed, transcript)?);
        }
        for (index, occupant) in occupants.iter_mut().enumerate() {
            if let Occupant::Player(seat) = occupant {
                seat.bot
                    .announce(MatchStart::local(rules, &players, index).details());
            }
        }

        let mut table = if self.narrated || folder.is_some() {
            Table::narrated(rules, &players, seed.seed, Audience::Everyone)
        } else {
            Table::new(rules, &players, seed.seed)
        };
        let journal = Journal::default();
        let referee = RefereeProcess::new(
            rules,
            rules.clock,
            &players,
            seed.seed,
            StartOptions::default(),
        );
        let started = jiff::Timestamp::now();
        let began = Instant::now();
        let played = Runner::new(
            &mut table,
            rules.clock,
            Occupant::seats(&mut occupants),
            &journal,
            &self.uptime,
        )
        .with_referee(referee)
        .play()
        .await;
        if let Some(diagnosis) = played.diagnosis {
            bail!("in the game with seed {seed}, {diagnosis}");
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
                seat.bot
                    .linger(&end_line(0, seed.seed, &played.outcome, index), time)
                    .await;
            }
            self.dismiss(&mut seat, seated[index], placing, used)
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
            story,
            started,
            duration: began.elapsed(),
        };
        match folder.zip(self.save.as_ref()) {
            Some((folder, saving)) if saving.keeps_all || game.needs_a_look() => {
                for transcript in &transcripts {
                    transcript.ensure_written()?;
                }
                let path = folder.join("match.txt");
                fs::write(&path, &game.story)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            // Only the files written above are removed, in case the folder was there before.
            Some((folder, _)) => {
                for name in &game.players {
                    let _ = fs::remove_file(folder.join(format!("{name}.log")));
                }
                let _ = fs::remove_dir(folder);
            }
            None => {}
        }
        Ok(game)
    }

    /// Stops a bot and explains its fault. It is an error if the bot turns out not to start at all.
    async fn dismiss(
        &self,
        seat: &mut ProcessSeat,
        participant: &Participant,
        placing: &Placing,
        used: Duration,
    ) -> anyhow::Result<()> {
        let has_printed = seat.bot.has_printed();
        let exit = seat.bot.stop().await;
        if has_printed && placing.fault.is_none() && !exit.failed() {
            participant.note_start();
        }
        participant
            .confirm_start(if has_printed { used } else { Duration::ZERO })
            .await?;
        if !seat.has_spoken {
            if let Some(missing) = seat
                .warnings
                .iter()
                .find(|warning| warning.kind == "missing")
            {
                bail!("{}: cannot start: {}", participant.name, missing.text);
            }
            if exit.lacks_program() {
                bail!("{}: cannot start: it {exit}", participant.name);
            }
        }
        if placing.fault.is_some() && exit.has_news() {
            (self.warn)(&participant.name, "exit", &format!("it {exit}"));
        }
        Ok(())
    }

    fn take_seat(
        &self,
        participant: &Participant,
        seed: GameSeed,
        transcript: Option<Transcript>,
    ) -> anyhow::Result<Occupant<ProcessSeat>> {
        let game = self.rules.game;
        let name = &participant.name;
        let launch = match &participant.source {
            BotSource::Process(launch) => launch.clone(),
            BotSource::House(level) => {
                let own_seed = seed.seed.wrapping_add((seed.rotation as u64) << 48);
                match game
                    .engine
                    .house(*level, Random::new(own_seed, name.as_str()))
                {
                    // Its faults are explained like those of any other process.
                    Some(House::Command(command)) => launch_of(command),
                    _ => {
                        return Ok(Occupant::House(house_seat(
                            game,
                            *level,
                            name,
                            own_seed,
                            BlockingPool::single(),
                        )));
                    }
                }
            }
        };
        let mut seat = ProcessSeat::new(Bot::start_player(&launch, transcript)?, game);
        let warn = self.warn.clone();
        let name = name.clone();
        seat.listener = Box::new(move |kind, text| warn(&name, kind, text));
        Ok(Occupant::Player(seat))
    }
}
