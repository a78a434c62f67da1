//! Plays a stored match again with a local bot in one seat, and reports where that bot departs from
//! the record.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicUsize;

use anyhow::{Context, bail};
use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::{Name, printable};

use super::copy::copy_with_surroundings;
use super::recorded_seats::{ComparedSeat, Departure, RecordedSeat, SeatRecording};
use crate::games::{Outcome, Rules, Table};
use crate::runner::{
    GameProcess, Journal, MatchStart, Pace, ProcessSeat, Record, Runner, Seat, StartOptions,
};
use crate::secret::bot_seed;
use crate::uptime::Uptime;

const LINES_SHOWN: usize = 20;

pub struct Reenactment<'a> {
    pub rules: &'a Rules,
    pub record: &'a Record,
    pub journal: &'a str,
    pub seat: usize,
    pub has_clock: bool,
    /// Whether it waits for Enter once the bot has started.
    pub waits_for_debugger: bool,
}

impl Reenactment<'_> {
    pub async fn play(
        &self,
        launch: &Launch,
        transcript: Option<Transcript>,
        mut output: impl Write,
    ) -> anyhow::Result<()> {
        let Self {
            rules,
            record,
            seat,
            ..
        } = *self;
        record.replay(self.journal)?;
        if has_folder_changed(rules, record) {
            writeln!(
                output,
                "Note: the game's folder is not as it was for this match."
            )?;
        }
        let scratch = tempfile::tempdir()?;
        let launch = launch_under_name(launch, &record.players[seat], scratch.path())?;
        let was_hosted = record.version_at(seat).is_some();
        let seed = was_hosted.then(|| bot_seed(record.seed, seat));
        let mut bot = Bot::start_seeded_player(&launch, transcript, seed)?;
        let start = MatchStart {
            id: record.id,
            ..MatchStart::local(rules, &record.players, seat)
        };
        bot.announce(start.details());
        if self.waits_for_debugger {
            wait_for_debugger(&bot, &mut output).await?;
        }
        let reply_count = AtomicUsize::new(0);
        let mut recordings = SeatRecording::all(self.journal, rules.seats);
        let pace = if self.has_clock {
            Pace::Timed
        } else {
            Pace::Untimed
        };
        let process = ProcessSeat::new(bot, rules.game);
        let mut compared = ComparedSeat::new(process, recordings.remove(seat), &reply_count, pace);
        let mut others: Vec<_> = recordings
            .into_iter()
            .map(|recording| RecordedSeat::new(recording, &reply_count))
            .collect();
        let mut seats: Vec<_> = others
            .iter_mut()
            .map(|other| other as &mut dyn Seat)
            .collect();
        seats.insert(seat, &mut compared);

        let mut table = Table::new(rules, &record.players, record.seed);
        let process = GameProcess::new(
            rules,
            rules.clock,
            &record.players,
            record.seed,
            StartOptions::default(),
        );
        let journal = Journal::default();
        let uptime = Uptime::start()?;
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &uptime)
            .with_process(process)
            .play()
            .await;
        if let Some(diagnosis) = played.diagnosis {
            bail!(diagnosis);
        }
        let has_departed = self.report_departure(&compared, &played.outcome, &mut output)?;
        writeln!(output, "Recorded: {}", self.result(&record.outcome))?;
        if played.outcome.is_aborted() {
            writeln!(
                output,
                "Now: no result, since the others' recorded replies ran out."
            )?;
        } else if has_departed && played.outcome.placings[self.seat].fault.is_none() {
            writeln!(
                output,
                "Now: no result, since the others' recorded replies answer other moves."
            )?;
        } else {
            writeln!(output, "Now: {}", self.result(&played.outcome))?;
        }
        let exit = compared.process.bot.stop_after_bad_reply().await;
        if exit.is_worth_reporting() {
            writeln!(output, "The bot {exit}")?;
        }
        Ok(())
    }

    /// Returns whether the bot departed from the record.
    fn report_departure(
        &self,
        compared: &ComparedSeat<'_>,
        outcome: &Outcome,
        output: &mut impl Write,
    ) -> anyhow::Result<bool> {
        let fault = outcome.placings[self.seat].fault;
        let recorded_fault = self.record.outcome.placings[self.seat].fault;
        let detail_in = |outcome: &Outcome| match &outcome.placings[self.seat].detail {
            Some(detail) => format!("(it {})", printable(detail)),
            None => "(nothing)".into(),
        };
        let shown = |reply| {
            if self.record.is_late(reply) {
                return "(it was late)".into();
            }
            printable(&self.record.lines_of(reply).join(" | ")).into_owned()
        };
        let (recorded, now) = match &compared.departure {
            Some(Departure { reply, recorded }) => (*recorded, shown(reply)),
            None if fault.is_some() && compared.awaited_reply().is_some() => {
                (compared.awaited_reply(), detail_in(outcome))
            }
            None if fault.is_some() && fault != recorded_fault => (None, detail_in(outcome)),
            None => {
                writeln!(
                    output,
                    "The bot never departs from the record: all its {} replies are the same.",
                    compared.matching_replies
                )?;
                return Ok(false);
            }
        };
        writeln!(
            output,
            "The bot first departs from the record at its reply {}. It had read:",
            compared.matching_replies + 1
        )?;
        let lines: Vec<_> = compared.prompt.lines().collect();
        for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
            writeln!(output, "  < {}", printable(line))?;
        }
        let recorded = match recorded {
            Some(reply) => shown(reply),
            None => detail_in(&self.record.outcome),
        };
        writeln!(output, "  recorded > {recorded}")?;
        writeln!(output, "       now > {now}")?;
        Ok(true)
    }

    fn result(&self, outcome: &Outcome) -> String {
        let result = outcome.placings[self.seat].result.word();
        let text = format!("{result} by {} ({})", outcome.reason, outcome.story());
        printable(&text).into_owned()
    }
}

/// Whether the files in a game's folder differ from those that the match was played with.
pub fn has_folder_changed(rules: &Rules, record: &Record) -> bool {
    let now = rules.setup.program().map(|program| &program.provenance);
    let then = record.provenance.as_ref();
    now.map(|now| &now.digest) != then.map(|then| &then.digest)
}

async fn wait_for_debugger(bot: &Bot, output: &mut impl Write) -> anyhow::Result<()> {
    match bot.process_id() {
        Some(id) => writeln!(
            output,
            "The bot is process {id}. Attach a debugger, and then press Enter."
        )?,
        None => writeln!(output, "Press Enter to begin.")?,
    }
    output.flush()?;
    // Stdin is read on a thread that nothing waits for, so that Ctrl-C can end the program.
    let (pressed, enter) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || pressed.send(std::io::stdin().read_line(&mut String::new())));
    enter.await??;
    Ok(())
}

/// A directory bot learns its name from its folder, so one that is called otherwise plays from a
/// copy.
fn launch_under_name(launch: &Launch, name: &Name, scratch: &Path) -> anyhow::Result<Launch> {
    let mut launch = launch.clone();
    if let Launch::Directory { path, .. } = &mut launch
        && !path.ends_with(name.as_str())
    {
        *path = copy_with_surroundings(path, Some(name.as_str()), scratch)
            .with_context(|| format!("cannot copy {}", path.display()))?;
    }
    Ok(launch)
}
