//! `matchline-adapter`: connects an unchanged bot to a Matchline server.

mod account;
mod advice;
mod connection;
mod dialler;
mod failure;
mod options;
mod relay;
mod series;
mod tls;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use matchline_adapter::StopSignals;

use options::Options;
use series::Series;

/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Returning from here drops the runtime, and with it every bot. Once one has started, nothing may call `exit`.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    run(Options::read()).await.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

async fn run(options: Options) -> anyhow::Result<ExitCode> {
    let mut signals = StopSignals::new()?.with_hangup()?;
    let mut series = Series::new(options)?;
    let ended = tokio::select! {
        played = series.play() => played.map(|()| ExitCode::SUCCESS),
        // In a task of its own, it is not polled for every move.
        _ = tokio::spawn(async move { signals.next().await }) => Ok(INTERRUPTED.into()),
    };
    series.quit().await;
    ended
}

/// Tells the user something. Stdout is kept for results.
fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "matchline-adapter: {message}");
}
