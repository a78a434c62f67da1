//! Plays one match after another, over as many connections as it takes.

use std::cell::Cell;
use std::future::poll_fn;
use std::io::Write;
use std::time::Duration;

use anyhow::Context;
use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::{Control, Dialler, ServerFailure, running_time};

use crate::aborts::AbortStreak;
use crate::account::log_in;
use crate::advice::Advice;
use crate::backoff::{Backoff, RETRY_TIME};
use crate::connection::Connection;
use crate::options::Options;
use crate::output::say;
use crate::relay::{Relay, RelayEvent};
use crate::resume::resume;

/// The first bot is watched for this long before it is queued, so that `python3 missing.py` costs
/// nobody a match.
const STARTUP_WATCH_TIME: Duration = Duration::from_millis(300);

/// What all the jobs share.
#[derive(Default)]
pub struct Progress {
    matches_claimed: Cell<u64>,
    /// Whether the server has accepted any job's request to play.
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
    /// Whether the server has accepted a request of this job's to play. Until it has, any failure
    /// but a full server is final.
    has_queued: bool,
    /// Present while the server cannot be used.
    backoff: Option<Backoff>,
}

/// How a request to play came to an end.
enum PlayOutcome {
    /// The match's `@end` line.
    MatchEnded(Control),
    /// The tournament is over, or this entrant was withdrawn from it.
    NoMoreMatches,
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
            dialler: options.dialler()?,
            options,
            progress,
            transcript,
            server: None,
            advice: Advice::default(),
            has_queued: false,
            backoff: None,
        })
    }

    pub async fn play(&mut self) -> anyhow::Result<()> {
        let mut match_index = self.claim_match();
        let mut unused_relay = None;
        let mut aborts = AbortStreak::default();
        while self.options.games().is_none_or(|games| match_index < games) {
            let mut relay = match unused_relay.take() {
                Some(relay) => relay,
                None => self.start_bot().await?,
            };
            match self.play_match(&mut relay, match_index).await {
                Ok(PlayOutcome::NoMoreMatches) => break,
                Ok(PlayOutcome::MatchEnded(end)) => {
                    self.finish_match(&end, &mut relay).await?;
                    if end.field("result") == Some("aborted") {
                        if let Some(pause) = aborts.add(&end, self.options)? {
                            self.rest(pause).await;
                        }
                    } else {
                        aborts.end();
                        match_index = self.claim_match();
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
                        None => unused_relay = Some(relay),
                    }
                    self.recover(failure).await?;
                }
            }
        }
        Ok(())
    }

    /// It leaves the server meanwhile, which would take its silence for an outage.
    async fn rest(&mut self, pause: Duration) {
        if let Some(server) = self.server.take() {
            server.quit().await;
        }
        tokio::time::sleep(pause).await;
    }

    /// Returns the index, among all the jobs' matches, of the next one.
    fn claim_match(&self) -> u64 {
        let index = self.progress.matches_claimed.get();
        self.progress.matches_claimed.set(index + 1);
        index
    }

    /// Stops the bot, and prints the result.
    async fn finish_match(&mut self, end: &Control, relay: &mut Relay) -> anyhow::Result<()> {
        if let Some(time) = self.options.linger {
            relay.bot.linger(end, time).await;
        }
        self.advice.after_match(end, relay).await;
        writeln!(std::io::stdout(), "{}", end.fields())
            .context("cannot write the result to stdout")?;
        self.check_transcript();
        Ok(())
    }

    /// Whether the transcript is whole. If it is not, the user is told why, once.
    pub fn check_transcript(&mut self) -> bool {
        if let Some(transcript) = &self.transcript
            && let Err(error) = transcript.ensure_written()
        {
            self.advice.say_once("transcript", &error.to_string());
            return false;
        }
        true
    }

    pub async fn quit(self) {
        if let Some(server) = self.server {
            server.quit().await;
        }
    }

    async fn start_bot(&self) -> anyhow::Result<Relay> {
        let bot = Bot::start_player(&self.launch, self.transcript.clone())?;
        let mut relay = Relay::new(bot, self.transcript.clone());
        if !self.has_queued {
            let early_end = poll_fn(|cx| relay.poll_bot(cx, None));
            let watched = running_time::timeout(STARTUP_WATCH_TIME, early_end).await;
            if watched.is_ok() {
                relay.check_early_end().await?;
            }
        }
        Ok(relay)
    }

    /// Waits before the next try, or gives up.
    async fn recover(&mut self, failure: ServerFailure) -> anyhow::Result<()> {
        let is_first_failure = self.backoff.is_none();
        let backoff = self.backoff.get_or_insert_with(Backoff::begin);
        let is_out_of_time = backoff.is_out_of_time();
        // Jobs past the server's limit for one address wait for those within it.
        let waits_for_jobs =
            failure.is_server_full() && self.options.jobs > 1 && self.progress.is_admitted.get();
        let is_worth_waiting = self.options.games().is_none()
            || waits_for_jobs
            || (!is_out_of_time && !failure.is_shutdown());
        let may_retry = self.has_queued || failure.is_server_full();
        if !may_retry || !failure.is_temporary() || !is_worth_waiting {
            return Err(match failure {
                ServerFailure::Lost(error) if self.has_queued => error.context(format!(
                    "the server has been out of reach for {} s or more",
                    RETRY_TIME.as_secs()
                )),
                _ => failure.into_error(),
            });
        }
        if is_first_failure {
            say(format_args!("{:#}; reconnecting", failure.into_error()));
        }
        self.server = None;
        backoff.pause().await;
        Ok(())
    }

    /// Asks to play, connecting first if need be, and relays the match.
    async fn play_match(
        &mut self,
        relay: &mut Relay,
        match_index: u64,
    ) -> Result<PlayOutcome, ServerFailure> {
        let server = match &mut self.server {
            Some(server) => server,
            unconnected => {
                let server = unconnected.insert(Connection::open(&self.dialler).await?);
                log_in(server, &self.dialler, self.options).await?;
                server.become_resumable().await?;
                server
            }
        };
        server.send(&self.options.play_command(match_index));
        loop {
            match poll_fn(|cx| relay.poll(cx, server)).await {
                RelayEvent::BotEndedEarly => relay.check_early_end().await?,
                RelayEvent::FailedRun(failed_run) => {
                    self.advice.say_once(failed_run.kind, &failed_run.text)
                }
                RelayEvent::Disconnected => {
                    say("the connection is lost; reconnecting");
                    self.backoff = Some(Backoff::begin());
                    match resume(server, &self.dialler).await {
                        Ok(()) => say("resumed where it left off"),
                        Err(failure) if failure.is_session_gone() => {
                            // The server answers, so its time out of reach is over.
                            self.backoff = Some(Backoff::begin());
                            return Err(ServerFailure::lost());
                        }
                        Err(failure) => return Err(failure),
                    }
                    self.backoff = None;
                }
                RelayEvent::Control(line) => {
                    let cause = line.field("code").or(line.field("reason"));
                    match (line.word(), cause) {
                        ("end", _) => return Ok(PlayOutcome::MatchEnded(line)),
                        ("ok", _) => {
                            self.has_queued = true;
                            self.progress.is_admitted.set(true);
                            if self.backoff.take().is_some() {
                                say("connected again");
                            }
                        }
                        // A hangup can cross the end of its match on the wire.
                        ("error", Some("not-in-match")) => {}
                        ("unqueued", Some("withdrawn")) => {
                            say("the organiser has withdrawn this entrant");
                            return Ok(PlayOutcome::NoMoreMatches);
                        }
                        ("unqueued", Some("tournament-over")) => {
                            say("the tournament is over");
                            return Ok(PlayOutcome::NoMoreMatches);
                        }
                        ("unqueued", Some("opponent-left")) if self.options.accept_challenges => {
                            server.send(&self.options.play_command(match_index));
                        }
                        ("bye", _) => {
                            return Err(ServerFailure::Refused(line.with("reason", "shutdown")));
                        }
                        ("error" | "unqueued", _) => return Err(ServerFailure::Refused(line)),
                        _ => self.advice.on_control_line(&line, relay, self.options),
                    }
                }
            }
        }
    }
}
