//! Gets a session back after its connection broke or went silent.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

use anyhow::anyhow;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use matchline_protocol::running_time::timeout;
use matchline_protocol::{Dialler, ServerFailure};
use tokio::net::TcpStream;
use tokio::time::MissedTickBehavior;

use crate::connection::{Connection, GREETING_TIME};
use crate::outage::{LONGEST_OUTAGE, NextStep, Outage, STEP};
use crate::output::say;

const NO_ANSWER: &str = "the server accepts connections but does not answer";

/// An open connection that waits for the server's first line.
type Greeting<'a> = Pin<Box<dyn Future<Output = Result<Connection, ServerFailure>> + 'a>>;

/// Replaces the connection, unless the server refuses, is out of reach for its grace, or stays
/// frozen for too long.
pub async fn resume(server: &mut Connection, dialler: &Dialler) -> Result<(), ServerFailure> {
    let mut outage = Outage::new(server.grace().ok_or_else(ServerFailure::lost)?);
    let mut pace = tokio::time::interval(STEP);
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut dials = FuturesUnordered::new();
    let mut greetings: Vec<Greeting<'_>> = Vec::new();
    loop {
        tokio::select! {
            biased;
            greeted = poll_fn(|cx| poll_first(&mut greetings, cx)) => {
                let Ok(fresh) = greeted else { continue };
                // Only one connection may ask, because each `@resume` displaces the one before it.
                greetings.clear();
                dials.clear();
                match timeout(GREETING_TIME, server.resume_on(fresh)).await {
                    Ok(Ok(())) => return Ok(()),
                    Ok(Err(failure)) => {
                        if failure.is_shutdown() || !failure.is_temporary() {
                            return Err(failure);
                        }
                    }
                    Err(_) => outage.waited(GREETING_TIME),
                }
            }
            Some(dialled) = dials.next() => {
                let Ok(socket) = dialled else { continue };
                dials.clear();
                // Only the oldest connection and this newest one are kept.
                greetings.truncate(1);
                greetings.push(Box::pin(await_greeting(dialler, socket)));
            }
            _ = pace.tick() => match outage.step(!greetings.is_empty()) {
                NextStep::Dial => dials.push(dialler.connect()),
                NextStep::Wait => {}
                NextStep::ReportFrozen => {
                    let minutes = LONGEST_OUTAGE.as_secs() / 60;
                    say(format_args!("{NO_ANSWER}; waiting for it for up to {minutes} minutes"));
                }
                NextStep::GiveUpUnreachable => return Err(ServerFailure::lost()),
                NextStep::GiveUpSilent => return Err(ServerFailure::Lost(anyhow!(NO_ANSWER))),
            },
        }
    }
}

async fn await_greeting(dialler: &Dialler, socket: TcpStream) -> Result<Connection, ServerFailure> {
    let (connection, greeting) = Connection::await_greeting(dialler, socket).await?;
    if greeting.word() == "hello" {
        Ok(connection)
    } else {
        Err(ServerFailure::Refused(greeting))
    }
}

/// Removes the first greeting that has come or failed, and returns its outcome.
fn poll_first(
    greetings: &mut Vec<Greeting<'_>>,
    cx: &mut Context<'_>,
) -> Poll<Result<Connection, ServerFailure>> {
    for index in 0..greetings.len() {
        if let Poll::Ready(outcome) = greetings[index].as_mut().poll(cx) {
            drop(greetings.remove(index));
            return Poll::Ready(outcome);
        }
    }
    Poll::Pending
}
