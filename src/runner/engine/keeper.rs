//! The process that keeps one match's engine, from making its folder to removing it.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use futures::{SinkExt, StreamExt};
use matchline_bot_process::StopSignals;
use matchline_protocol::running_time;
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio_util::codec::{FramedRead, FramedWrite};

use super::messages::{
    EngineFailure, EngineJob, FailureKind, FinalReport, FromKeeper, KEEPER_ARGUMENT, ToKeeper,
    codec,
};
use super::programs::{self, FinishedProgram};
use super::scratch::Scratch;
use super::stub::{self, STUB_ARGUMENT};
use super::stub_server::StubServer;

const RESULT_TIME: Duration = Duration::from_secs(30);
const LAST_LINES: usize = 4;

/// Acts as a keeper or a stub, if this process was started as one.
pub fn run_if_helper() -> Option<ExitCode> {
    let done = match std::env::args_os().nth(1)?.to_str()? {
        KEEPER_ARGUMENT => keep(),
        STUB_ARGUMENT => stub::run(),
        _ => return None,
    };
    // A stub's stderr may be taken for its bot's reply, so no error is printed.
    Some(u8::from(done.is_err()).into())
}

#[tokio::main(flavor = "current_thread")]
async fn keep() -> anyhow::Result<()> {
    let mut signals = StopSignals::new()?;
    let input = pipe::Receiver::from_owned_fd(std::io::stdin().as_fd().try_clone_to_owned()?)?;
    let output = pipe::Sender::from_owned_fd(std::io::stdout().as_fd().try_clone_to_owned()?)?;
    let mut orders = FramedRead::new(input, codec::<ToKeeper>());
    let mut output = FramedWrite::new(output, codec::<()>());
    let Some(Ok(ToKeeper::Start(job))) = orders.next().await else {
        bail!("the runner has gone");
    };
    let (reports, mut unsent) = mpsc::unbounded_channel();
    let prepared = programs::adopt_orphans().and_then(|()| {
        let scratch = Scratch::create(&job)?;
        let stubs = StubServer::bind(&scratch.socket(), &job, reports.clone())?;
        Ok((scratch, stubs))
    });
    let (scratch, stubs) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => {
            return Ok(output
                .send(FromKeeper::Ended(
                    FinalReport::unstarted("the engine", &error).into(),
                ))
                .await?);
        }
    };
    let playing = async {
        let _ = reports.send(FromKeeper::Launching);
        let report = play(&job, &scratch, &stubs).await;
        let report = report.unwrap_or_else(|error| FinalReport::unstarted("the engine", &error));
        let _ = reports.send(FromKeeper::Ended(report.into()));
        std::future::pending().await
    };
    let reporting = async {
        while let Some(report) = unsent.recv().await
            && output.send(report).await.is_ok()
        {}
    };
    let obeying = async {
        while let Some(Ok(order)) = orders.next().await {
            stubs.obey(order);
        }
    };
    tokio::select! {
        () = playing => {}
        () = reporting => {}
        () = obeying => {}
        () = signals.next() => {}
    }
    programs::kill_all().await;
    Ok(())
}

async fn play(
    job: &EngineJob,
    scratch: &Scratch,
    stubs: &StubServer,
) -> anyhow::Result<FinalReport> {
    let interruption = async {
        tokio::select! {
            () = running_time::sleep(job.limit) => EngineFailure {
                kind: FailureKind::Overtime,
                offence: format!(
                    "the engine did not finish within {}",
                    humantime::format_duration(job.limit)
                ),
            },
            failure = scratch.overflow() => failure,
            failure = stubs.serve() => failure,
        }
    };
    let engine =
        FinishedProgram::of("the engine", &job.command, scratch, &[], interruption).await?;
    stubs.finish().await;
    let mut report = FinalReport {
        failure: engine.failure.clone(),
        result_line: engine.last_lines(1).concat(),
        kind_if_no_result: FailureKind::Silence,
        account: engine.account(),
        last_lines: engine.last_lines(LAST_LINES),
        replay: None,
    };
    if report.failure.is_some() {
        return Ok(report);
    }
    if let Some(command) = &job.result {
        let interruption = async {
            tokio::select! {
                () = running_time::sleep(RESULT_TIME) => {
                    EngineFailure::other("the result command did not finish within 30s")
                }
                failure = scratch.overflow() => failure,
            }
        };
        let stdout = &engine.stdout;
        let result =
            FinishedProgram::of("the result command", command, scratch, stdout, interruption);
        let result = match result.await {
            Ok(result) => result,
            Err(cause) => return Ok(FinalReport::unstarted("the result command", &cause)),
        };
        report.result_line = result.last_lines(1).concat();
        report.kind_if_no_result = FailureKind::Other;
        report.account += &result.account();
        report.failure = result
            .failure
            .map(|failure| EngineFailure::other(failure.offence));
    }
    report.replay = job.replay.as_ref().map(|pattern| scratch.replay(pattern));
    Ok(report)
}
