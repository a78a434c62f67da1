//! One match after another, over as many connections as it takes.

use std::fs::File;
use std::future::poll_fn;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use matchline_adapter::{Bot, Launch, Transcript};
use matchline_protocol::Control;

use crate::account::log_in;
use crate::advice::Advice;
use crate::connection::Connection;
use crate::dialler::Dialler;
use crate::failure::Failure;
use crate::options::Options;
use crate::relay::{Event, Relay};
use crate::say;

/// The first bot is watched for this long before it is queued, so that `python3 missing.py` costs nobody a match.
const PROBATION: Duration = Duration::from_millis(300);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// How long an adapter with a set number of matches tries to get its server back. Others never give up.
const PERSISTENCE: Duration = Duration::from_secs(20);

pub struct Series {
    options: Options,
    launch: Launch,
    dialler: Dialler,
    transcript: Option<Transcript>,
    server: Option<Connection>,
    advice: Advice,
    /// Until the server has once taken a request to play, any failure but a full server is final.
    has_queued: bool,
    /// Since when the server has been out of reach, and the last pause between tries.
    outage: Option<(Instant, Duration)>,
}

impl Series {
    pub fn new(options: Options) -> anyhow::Result<Self> {
        let create = |path: &std::path::PathBuf| {
            File::create(path).with_context(|| format!("cannot write the transcript to {}", path.display()))
        };
        let transcript = options.transcript.as_ref().map(create).transpose()?.map(Transcript::new);
        Ok(Self {
            launch: options.launch(),
            dialler: Dialler::new(&options)?,
            options,
            transcript,
            server: None,
            advice: Advice::default(),
            has_queued: false,
            outage: None,
        })
    }

    pub async fn play(&mut self) -> anyhow::Result<()> {
        let (mut played, mut unused) = (0, None);
        while self.options.games().is_none_or(|games| played < games) {
            let mut relay = match unused.take() {
                Some(relay) => relay,
                None => self.start_bot().await?,
            };
            match self.play_match(&mut relay).await {
                Ok(None) => break,
                Ok(Some(end)) => {
                    self.advice.after_match(&end, &mut relay).await;
                    writeln!(std::io::stdout(), "{}", end.fields()).context("cannot print the result")?;
                    played += u64::from(end.field("result") != Some("aborted"));
                }
                Err(failure) => {
                    match &relay.match_id {
                        Some(id) => {
                            say(format_args!(
                                "match {id} was cut off before its result came; the server's site has it, if it was finished"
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

    pub async fn quit(self) {
        if let Some(server) = self.server {
            server.quit().await;
        }
    }

    async fn start_bot(&self) -> anyhow::Result<Relay> {
        let mut relay = Relay::new(Bot::start(&self.launch, self.transcript.clone())?, self.transcript.clone());
        if !self.has_queued && tokio::time::timeout(PROBATION, poll_fn(|cx| relay.poll_bot(cx, None))).await.is_ok() {
            survive_early_end(&mut relay).await?;
        }
        Ok(relay)
    }

    /// Waits before the next try, or gives up.
    async fn recover(&mut self, failure: Failure) -> anyhow::Result<()> {
        let (since, pause) = self.outage.unwrap_or((Instant::now(), Duration::ZERO));
        let is_patient = self.options.games().is_none() || since.elapsed() < PERSISTENCE && !failure.is_shutdown();
        if !(self.has_queued || failure.is_crowding()) || !failure.may_pass() || !is_patient {
            return Err(match failure {
                Failure::Lost(_) if self.has_queued => anyhow!(
                    "the server has been out of reach for {} s; check it and the network",
                    since.elapsed().as_secs()
                ),
                _ => failure.into_error(),
            });
        }
        if self.outage.is_none() {
            say(format_args!("{:#}; reconnecting", failure.into_error()));
        }
        let pause = (2 * pause).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        (self.server, self.outage) = (None, Some((since, pause)));
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// The `@end` line, or `None` if the tournament has no more for this bot.
    async fn play_match(&mut self, relay: &mut Relay) -> Result<Option<Control>, Failure> {
        let server = match &mut self.server {
            Some(server) => server,
            unconnected => {
                let server = unconnected.insert(Connection::open(&self.dialler).await?);
                log_in(server, &self.dialler.identity(), &self.options, &mut self.advice).await?;
                server.become_resumable().await?;
                server
            }
        };
        server.send(&self.options.play_command());
        loop {
            match poll_fn(|cx| relay.poll(cx, server)).await {
                Event::BotEndedEarly => survive_early_end(relay).await?,
                Event::Mishap(mishap) => self.advice.say_once(mishap.kind, &mishap.text),
                Event::Disconnected => {
                    say("the connection is lost; reconnecting");
                    self.outage = Some((Instant::now(), Duration::ZERO));
                    server.resume(&self.dialler).await?;
                    say("resumed where it left off");
                    self.outage = None;
                }
                Event::Control(line) => match (line.word(), line.field("code").or(line.field("reason"))) {
                    ("end", _) => return Ok(Some(line)),
                    ("ok", _) => (self.has_queued, self.outage) = (true, None),
                    // A hangup can cross the end of its match on the wire.
                    ("error", Some("not-in-match")) => {}
                    ("unqueued", Some(reason @ ("tournament-over" | "withdrawn"))) => {
                        say(if reason == "withdrawn" {
                            "the organiser has withdrawn this entrant"
                        } else {
                            "the tournament is over"
                        });
                        return Ok(None);
                    }
                    ("bye", _) => return Err(Failure::Refused(line.with("reason", "shutdown"))),
                    ("error" | "unqueued", _) => return Err(Failure::Refused(line)),
                    _ => self.advice.hear(&line, relay, &self.options),
                },
            }
        }
    }
}

/// A bot may print all its moves and exit. One that failed, or said nothing, cannot play.
async fn survive_early_end(relay: &mut Relay) -> anyhow::Result<()> {
    let has_printed = relay.bot.has_printed();
    let exit = relay.bot.stop().await;
    if has_printed && !exit.failed() { Ok(()) } else { Err(anyhow!("before any match, your bot {exit}")) }
}
