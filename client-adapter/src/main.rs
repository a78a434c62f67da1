//! `matchline-adapter`: connects an unchanged bot to a Matchline server.

mod aborts;
mod account;
mod advice;
mod backoff;
mod connection;
mod hosting;
mod joined;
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

use connection::Connection;
use options::Options;
use output::say;
use series::{OnlineSeries, Progress};

/// What shells report for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Returning from here drops the runtime, which kills every bot. So once a bot has started, nothing
/// may call `exit`.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    run().await.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// Does all that the options ask for but playing. `None` means that there is that still to do.
async fn do_errands(options: &Options) -> Result<Option<ExitCode>, ServerFailure> {
    if options.joining.is_some() || !options.has_task() {
        let dialler = options.dialler()?;
        let mut server = Connection::open(&dialler).await?;
        account::log_in(&mut server, &dialler, options).await?;
        server.quit().await;
    }
    if let Some(joined) = &options.joining {
        joined.save()?;
        let name = joined.name.as_ref().map_or("a guest", |name| name.as_str());
        say(format_args!(
            "joined {} as {name}; commands with no --server now go there",
            joined.server
        ));
    }
    match options.hosting_task() {
        Some(task) => hosting::run(task, options).await.map(Some),
        None => Ok((!options.has_task()).then_some(ExitCode::SUCCESS)),
    }
}

async fn run() -> anyhow::Result<ExitCode> {
    let options = Options::read()?;
    let mut signals = StopSignals::new()?.with_hangup()?;
    let status = tokio::select! {
        done = do_errands(&options) => done.map_err(ServerFailure::into_error)?,
        () = signals.next() => Some(INTERRUPTED.into()),
    };
    if let Some(status) = status {
        return Ok(status);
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
