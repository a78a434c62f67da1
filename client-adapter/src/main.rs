//! `matchline-adapter`: connects an unchanged bot to a Matchline server.

mod aborts;
mod account;
mod advice;
mod backoff;
mod connection;
mod one_off;
mod options;
mod outage;
mod output;
mod relay;
mod resume;
mod series;

use std::process::ExitCode;

use futures::future::{join_all, try_join_all};
use matchline_bot_process::StopSignals;
use matchline_protocol::ServerFailure;

use options::Options;
use output::say;
use series::{OnlineSeries, Progress};

/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Returning from here drops the runtime, which kills every bot. So once a bot has started, nothing
/// may call `exit`.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    run(Options::read()).await.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

async fn run(options: Options) -> anyhow::Result<ExitCode> {
    let mut signals = StopSignals::new()?.with_hangup()?;
    if let Some(task) = options.one_off_task() {
        return tokio::select! {
            done = one_off::run(task, &options) => done.map_err(ServerFailure::into_error),
            () = signals.next() => Ok(INTERRUPTED.into()),
        };
    }
    let progress = Progress::default();
    let mut jobs = (0..options.jobs)
        .map(|_| OnlineSeries::new(&options, &progress))
        .collect::<Result<Vec<_>, _>>()?;
    let playing = try_join_all(jobs.iter_mut().map(OnlineSeries::play));
    let ended = tokio::select! {
        played = playing => played.map(|_| ExitCode::SUCCESS),
        // The signals have a task of their own, so that they are not polled for every move.
        _ = tokio::spawn(async move { signals.next().await }) => Ok(INTERRUPTED.into()),
    };
    let is_transcript_whole = jobs.iter_mut().all(OnlineSeries::check_transcript);
    join_all(jobs.into_iter().map(OnlineSeries::quit)).await;
    let status = ended?;
    Ok(if is_transcript_whole {
        status
    } else {
        ExitCode::FAILURE
    })
}
