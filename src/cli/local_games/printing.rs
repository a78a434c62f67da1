//! Prints local games as they end, and then what they add up to.

use std::fs::File;
use std::io::{Write, stderr};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use tokio_util::sync::CancellationToken;

use super::options::SharedOptions;
use crate::cli::output::stdout;
use crate::cli::replay::write_page;
use crate::local::{Series, Summary};
use crate::rating::Sprt;

/// The file that `--log` names.
struct LogFile<'a> {
    file: File,
    path: &'a Path,
}

impl<'a> LogFile<'a> {
    fn create(path: &'a Path) -> anyhow::Result<Self> {
        let file = File::create(path).with_context(|| cannot_log(path))?;
        Ok(Self { file, path })
    }

    fn write(&mut self, story: &str) -> anyhow::Result<()> {
        let written = self.file.write_all(story.as_bytes());
        written.with_context(|| cannot_log(self.path))
    }
}

fn cannot_log(path: &Path) -> String {
    format!("cannot write the log to {}", path.display())
}

pub fn play_and_print(
    series: &Series,
    sprt: Option<Sprt>,
    options: &SharedOptions,
    stop: &CancellationToken,
    bar: &ProgressBar,
) -> anyhow::Result<()> {
    let rules = &series.setup.rules;
    let is_single = series.games == 1;
    let mut log = options.log.as_deref().map(LogFile::create).transpose()?;
    let names = series.bots.iter().map(|bot| bot.name.clone()).collect();
    let mut summary = match series.schedule {
        Some(_) => Summary::of_pool(names, &rules.game.tooling),
        None => Summary::of_series(names, sprt, &rules.game.tooling),
    };
    let began = Instant::now();
    if is_single {
        writeln!(stderr(), "seed {}", series.first)?;
    }
    let played = series.play(stop, |game| {
        if let Some(log) = &mut log {
            log.write(&game.story)?;
        } else if is_single && !options.json {
            stdout().write_all(game.story.as_bytes())?;
        }
        let record = game.record(rules, bar.position() + 1);
        if let Some(path) = &options.html
            && record.id == 1
        {
            write_page(path, &record, &game.journal)?;
        }
        if options.json {
            let mut object = serde_json::json!(record.summary());
            object["seed"] = game.seed.to_string().into();
            if series.schedule.is_some() {
                object["table"] = game.table().into();
            }
            bar.suspend(|| writeln!(stdout(), "{object}"))?;
        }
        summary.add(&game);
        bar.set_message(summary.progress());
        bar.inc(1);
        if summary.is_test_over() {
            Ok(ControlFlow::Break(()))
        } else {
            Ok(ControlFlow::Continue(()))
        }
    });
    let games = bar.position();
    let seconds = began.elapsed().as_secs_f64();
    bar.finish_and_clear();
    if !is_single && (played.is_ok() || games > 0) {
        let name = rules.game.name;
        let first = series.first;
        let rate = games as f64 / seconds;
        let noun = if games == 1 { "game" } else { "games" };
        let heading = format!(
            "{games} {noun} of {name} from seed {first}, in {seconds:.1} s ({rate:.1} a second)"
        );
        print_summary(&heading, &summary, options)?;
    }
    played
}

/// With `--json`, stdout is kept for JSON, so the text goes to stderr.
fn print_summary(heading: &str, summary: &Summary, options: &SharedOptions) -> std::io::Result<()> {
    if !options.json {
        return write!(stdout(), "{heading}\n\n{summary}");
    }
    write!(stderr(), "{heading}\n\n{summary}")?;
    if let Some(standings) = summary.standings() {
        writeln!(stdout(), "{standings}")?;
    }
    Ok(())
}

pub fn progress_bar(games: u64) -> anyhow::Result<ProgressBar> {
    let (bar, template) = match games {
        1 => return Ok(ProgressBar::hidden()),
        u64::MAX => (ProgressBar::no_length(), "{spinner} {pos} games  {msg}"),
        _ => (
            ProgressBar::new(games),
            "{bar:30} {pos}/{len}, {eta} left  {msg}",
        ),
    };
    Ok(bar.with_style(ProgressStyle::with_template(template)?))
}
