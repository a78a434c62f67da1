//! One match after another, over as many connections as it takes.

use std::cell::Cell;
use std::future::poll_fn;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, anyhow};
use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::Control;
use matchline_protocol::{Dialler, ServerFailure, running_time};
use tokio::task::JoinHandle;

use crate::account::log_in;
use crate::advice::Advice;
use crate::connection::Connection;
use crate::options::Options;
use crate::output::say;
use crate::relay::{Relay, RelayEvent};
use crate::resume::resume;

/// The first bot is watched for this long before it is queued, so that `python3 missing.py` costs
/// nobody a match.
const PROBATION: Duration = Duration::from_millis(300);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// How long an adapter with a set number of matches tries to get its server back. Others never give
/// up.
const PERSISTENCE: Duration = Duration::from_secs(20);

/// What the jobs have done between them.
#[derive(Default)]
pub struct Progress {
    /// How many matches they have taken on.
    turns: Cell<u64>,
    /// Whether the server has taken any request to play.
    is_admitted: Cell<bool>,
}

/// The matches of one job.
pub struct OnlineSeries<'a> {
    options: &'a Options,
    progress: &'a Progress,
    launch: Launch,
    dialler: Dialler,
    transcript: Option<Transcript>,
    server: Option<Connection>,
    advice: Advice,
    /// Until the server has once taken a request to play, any failure but a full server is final.
    has_queued: bool,
    retrying: Option<Retrying>,
}

/// The tries to get back a server that cannot be used.
struct Retrying {
    /// Finishes when they have gone on for [`PERSISTENCE`].
    deadline: JoinHandle<()>,
    last_pause: Duration,
}

impl Retrying {
    fn begin() -> Self {
        Self {
            deadline: tokio::spawn(running_time::sleep(PERSISTENCE)),
            last_pause: Duration::ZERO,
        }
    }
}

impl<'a> OnlineSeries<'a> {
    pub fn new(options: &'a Options, progress: &'a Progress) -> anyhow::Result<Self> {
        let transcript = options
            .transcript
            .as_deref()
            .map(Transcript::create)
            .transpose()?;
        Ok(Self {
            launch: options.launch(),
            dialler: Dialler::new(&options.server)?,
            options,
            progress,
            transcript,
            server: None,
            advice: Advice::default(),
            has_queued: false,
            retrying: None,
        })
    }

    pub async fn play(&mut self) -> anyhow::Result<()> {
        let mut turn = self.take_turn();
        let mut unused = None;
        while self.options.games().is_none_or(|games| turn < games) {
            let mut relay = match unused.take() {
                Some(relay) => relay,
                None => self.start_bot().await?,
            };
            match self.play_match(&mut relay, turn).await {
                Ok(None) => break,
                Ok(Some(end)) => {
                    if let Some(time) = self.options.linger {
                        relay.bot.linger(&end, time).await;
                    }
                    self.advice.after_match(&end, &mut relay).await;
                    writeln!(std::io::stdout(), "{}", end.fields())
                        .context("cannot write the result to stdout")?;
                    self.check_transcript();
                    if end.field("result") != Some("aborted") {
                        turn = self.take_turn();
                    }
                }
                Err(failure) => {
                    match &relay.match_id {
                        Some(id) => {
                            say(format_args!(
                                "match {id} was cut off before its result came; the server's site \
                                 has it, if it was finished"
                            ));
                            relay.bot.stop().await;
                        }
                        None => unused = Some(relay),
                    }
                    self.recover(failure).await?;
                }
            }
        }
        Ok(())
    }

    fn take_turn(&self) -> u64 {
        self.progress.turns.replace(self.progress.turns.get() + 1)
    }

    /// Whether the transcript is whole. If it is not, the user is told why, once.
    pub fn check_transcript(&mut self) -> bool {
        let written = self
            .transcript
            .as_ref()
            .map_or(Ok(()), Transcript::ensure_written);
        if let Err(error) = &written {
            self.advice.say_once("transcript", &error.to_string());
        }
        written.is_ok()
    }

    pub async fn quit(self) {
        if let Some(server) = self.server {
            server.quit().await;
        }
    }

    async fn start_bot(&self) -> anyhow::Result<Relay> {
        let mut relay = Relay::new(
            Bot::start_player(&self.launch, self.transcript.clone())?,
            self.transcript.clone(),
        );
        if !self.has_queued
            && running_time::timeout(PROBATION, poll_fn(|cx| relay.poll_bot(cx, None)))
                .await
                .is_ok()
        {
            survive_early_end(&mut relay).await?;
        }
        Ok(relay)
    }

    /// Waits before the next try, or gives up.
    async fn recover(&mut self, failure: ServerFailure) -> anyhow::Result<()> {
        let is_first_failure = self.retrying.is_none();
        let retrying = self.retrying.get_or_insert_with(Retrying::begin);
        let is_out_of_time = retrying.deadline.is_finished();
        // Jobs past the server's limit for one address wait for those within it.
        let waits_for_jobs =
            failure.is_server_full() && self.options.jobs > 1 && self.progress.is_admitted.get();
        let is_patient = self.options.games().is_none()
            || waits_for_jobs
            || !is_out_of_time && !failure.is_shutdown();
        let may_retry = self.has_queued || failure.is_server_full();
        if !may_retry || !failure.may_pass() || !is_patient {
            return Err(match failure {
                ServerFailure::Lost(error) if self.has_queued => error.context(format!(
                    "the server has been out of reach for {} s or more",
                    PERSISTENCE.as_secs()
                )),
                _ => failure.into_error(),
            });
        }
        if is_first_failure {
            say(format_args!("{:#}; reconnecting", failure.into_error()));
        }
        retrying.last_pause = (2 * retrying.last_pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.server = None;
        tokio::time::sleep(retrying.last_pause).await;
        Ok(())
    }

    /// The `@end` line, or `None` if the tournament has no more for this bot.
    async fn play_match(
        &mut self,
        relay: &mut Relay,
        turn: u64,
    ) -> Result<Option<Control>, ServerFailure> {
        let server = match &mut self.server {
            Some(server) => server,
            unconnected => {
                let server = unconnected.insert(Connection::open(&self.dialler).await?);
                log_in(
                    server,
                    &self.dialler.identity(),
                    self.options,
                    &mut self.advice,
                )
                .await?;
                server.become_resumable().await?;
                server
            }
        };
        server.send(&self.options.play_command(turn));
        loop {
            match poll_fn(|cx| relay.poll(cx, server)).await {
                RelayEvent::BotEndedEarly => survive_early_end(relay).await?,
                RelayEvent::FailedRun(failed_run) => {
                    self.advice.say_once(failed_run.kind, &failed_run.text)
                }
                RelayEvent::Disconnected => {
                    say("the connection is lost; reconnecting");
                    self.retrying = Some(Retrying::begin());
                    match resume(server, &self.dialler).await {
                        Ok(()) => say("resumed where it left off"),
                        Err(failure) if failure.is_session_gone() => {
                            // The server answers, so its time out of reach is over.
                            self.retrying = Some(Retrying::begin());
                            return Err(ServerFailure::lost());
                        }
                        Err(failure) => return Err(failure),
                    }
                    self.retrying = None;
                }
                RelayEvent::Control(line) => {
                    match (line.word(), line.field("code").or(line.field("reason"))) {
                        ("end", _) => return Ok(Some(line)),
                        ("ok", _) => {
                            self.has_queued = true;
                            self.progress.is_admitted.set(true);
                            self.retrying = None;
                        }
                        // A hangup can cross the end of its match on the wire.
                        ("error", Some("not-in-match")) => {}
                        ("unqueued", Some("withdrawn")) => {
                            say("the organiser has withdrawn this entrant");
                            return Ok(None);
                        }
                        ("unqueued", Some("tournament-over")) => {
                            say("the tournament is over");
                            return Ok(None);
                        }
                        ("unqueued", Some("opponent-left")) if self.options.accept_challenges => {
                            server.send(&self.options.play_command(turn));
                        }
                        ("bye", _) => {
                            return Err(ServerFailure::Refused(line.with("reason", "shutdown")));
                        }
                        ("error" | "unqueued", _) => return Err(ServerFailure::Refused(line)),
                        _ => self.advice.hear(&line, relay, self.options),
                    }
                }
            }
        }
    }
}

/// A bot may print all its moves and exit. One that failed, or said nothing, cannot play.
async fn survive_early_end(relay: &mut Relay) -> anyhow::Result<()> {
    let has_printed = relay.bot.has_printed();
    let exit = relay.bot.stop().await;
    if has_printed && !exit.failed() {
        Ok(())
    } else {
        Err(anyhow!("before any match, your bot {exit}"))
    }
}
