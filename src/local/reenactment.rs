//! Plays a stored match again with a local bot in one seat, and says where that bot leaves the
//! record.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicUsize;

use anyhow::{Context, bail};
use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::{Name, printable};

use super::copy::copy_with_surroundings;
use super::recorded_seats::{Departure, RecordedSeat, Script, Understudy};
use crate::games::{Outcome, Rules, Table};
use crate::runner::{
    Journal, MatchStart, Pace, ProcessSeat, Record, RefereeProcess, Runner, Seat, StartOptions,
};
use crate::uptime::Uptime;

const LINES_SHOWN: usize = 20;

pub struct Reenactment<'a> {
    pub rules: &'a Rules,
    pub record: &'a Record,
    pub journal: &'a str,
    pub seat: usize,
    pub has_clock: bool,
    /// Whether it waits for Enter once the bot has started.
    pub pauses: bool,
}

impl Reenactment<'_> {
    pub async fn play(
        &self,
        launch: &Launch,
        transcript: Option<Transcript>,
        mut report: impl Write,
    ) -> anyhow::Result<()> {
        let Self {
            rules,
            record,
            seat,
            ..
        } = *self;
        record.replay(self.journal)?;
        let digest = rules
            .setup
            .program()
            .map(|program| &program.provenance.digest);
        if digest
            != record
                .provenance
                .as_ref()
                .map(|provenance| &provenance.digest)
        {
            writeln!(
                report,
                "Note: the game's folder is not as it was for this match."
            )?;
        }
        let scratch = tempfile::tempdir()?;
        let launch = under_name(launch, &record.players[seat], scratch.path())?;
        let mut bot = Bot::start_player(&launch, transcript)?;
        let start = MatchStart {
            id: record.id,
            ..MatchStart::local(rules, &record.players, seat)
        };
        bot.announce(start.details());
        if self.pauses {
            wait_for_debugger(&bot, &mut report).await?;
        }
        let replies = AtomicUsize::new(0);
        let mut scripts = Script::all(self.journal, rules.seats);
        let pace = if self.has_clock {
            Pace::Timed
        } else {
            Pace::Untimed
        };
        let mut understudy = Understudy::new(
            ProcessSeat::new(bot, rules.game),
            scripts.remove(seat),
            &replies,
            pace,
        );
        let mut others: Vec<_> = scripts
            .into_iter()
            .map(|script| RecordedSeat {
                script,
                replies: &replies,
                has_run_out: false,
            })
            .collect();
        let mut seats: Vec<_> = others
            .iter_mut()
            .map(|other| other as &mut dyn Seat)
            .collect();
        seats.insert(seat, &mut understudy);

        let mut table = Table::new(rules, &record.players, record.seed);
        let referee = RefereeProcess::new(
            rules,
            rules.clock,
            &record.players,
            record.seed,
            StartOptions::default(),
        );
        let journal = Journal::default();
        let uptime = Uptime::start()?;
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &uptime)
            .with_referee(referee)
            .play()
            .await;
        if let Some(diagnosis) = played.diagnosis {
            bail!(diagnosis);
        }
        let has_departed = self.tell_departure(&understudy, &played.outcome, &mut report)?;
        writeln!(report, "Recorded: {}", self.result(&record.outcome))?;
        if played.outcome.is_aborted() {
            writeln!(
                report,
                "Now: no result, since the others' recorded replies ran out."
            )?;
        } else {
            writeln!(report, "Now: {}", self.result(&played.outcome))?;
            if has_departed {
                writeln!(
                    report,
                    "The others only repeated themselves, so that says little about a real match."
                )?;
            }
        }
        let exit = understudy.process.bot.stop_after_bad_reply().await;
        if exit.has_news() {
            writeln!(report, "The bot {exit}")?;
        }
        Ok(())
    }

    /// Says whether there was one.
    fn tell_departure(
        &self,
        understudy: &Understudy<'_>,
        outcome: &Outcome,
        report: &mut impl Write,
    ) -> anyhow::Result<bool> {
        let fault_in = |outcome: &Outcome| outcome.placings[self.seat].fault;
        let detail_in = |outcome: &Outcome| match &outcome.placings[self.seat].detail {
            Some(detail) => format!("(it {})", printable(detail)),
            None => "(nothing)".into(),
        };
        let shown = |reply| printable(&self.record.lines_of(reply).join(" | ")).into_owned();
        let (recorded, now) = match &understudy.departure {
            Some(Departure { reply, recorded }) => (*recorded, shown(reply)),
            None if fault_in(outcome).is_some() && understudy.awaited_reply().is_some() => {
                (understudy.awaited_reply(), detail_in(outcome))
            }
            None if fault_in(outcome).is_some()
                && fault_in(outcome) != fault_in(&self.record.outcome) =>
            {
                (None, detail_in(outcome))
            }
            None => {
                writeln!(
                    report,
                    "The bot never departs from the record: all its {} replies are the same.",
                    understudy.agreed
                )?;
                return Ok(false);
            }
        };
        writeln!(
            report,
            "The bot first departs from the record at its reply {}. It had read:",
            understudy.agreed + 1
        )?;
        let lines: Vec<_> = understudy.prompt.lines().collect();
        for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
            writeln!(report, "  < {}", printable(line))?;
        }
        writeln!(
            report,
            "  recorded > {}",
            recorded.map_or_else(|| detail_in(&self.record.outcome), shown)
        )?;
        writeln!(report, "       now > {now}")?;
        Ok(true)
    }

    fn result(&self, outcome: &Outcome) -> String {
        let result = outcome.placings[self.seat].result.word();
        printable(&format!(
            "{result} by {} ({})",
            outcome.reason,
            outcome.story()
        ))
        .into_owned()
    }
}

async fn wait_for_debugger(bot: &Bot, report: &mut impl Write) -> anyhow::Result<()> {
    match bot.process_id() {
        Some(id) => writeln!(
            report,
            "The bot is process {id}. Attach a debugger, and then press Enter."
        )?,
        None => writeln!(report, "Press Enter to begin.")?,
    }
    report.flush()?;
    // On a thread that nothing waits for, so that Ctrl-C can end the program.
    let (pressed, enter) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || pressed.send(std::io::stdin().read_line(&mut String::new())));
    enter.await??;
    Ok(())
}

/// A directory bot learns its name from its folder, so one that is called otherwise plays from a
/// copy.
fn under_name(launch: &Launch, name: &Name, scratch: &Path) -> anyhow::Result<Launch> {
    let mut launch = launch.clone();
    if let Launch::Directory { path, .. } = &mut launch
        && !path.ends_with(name.as_str())
    {
        *path = copy_with_surroundings(path, Some(name.as_str()), scratch)
            .with_context(|| format!("cannot copy {}", path.display()))?;
    }
    Ok(launch)
}
