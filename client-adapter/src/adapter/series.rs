//! One match after another, and what the user is told about them.

use std::collections::HashSet;
use std::fs::File;
use std::future::poll_fn;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use matchline_adapter::{Bot, Launch, Transcript};
use matchline_protocol::Control;

use crate::connection::{Connection, refusal};
use crate::options::Options;
use crate::relay::{Event, Relay};
use crate::say;

/// The first bot is watched for this long before it is queued, so that `python3 missing.py` costs nobody a match.
const PROBATION: Duration = Duration::from_millis(300);

pub struct Series {
    options: Options,
    launch: Launch,
    transcript: Option<Transcript>,
    server: Option<Connection>,
    /// What has been said, of the things that are said only once.
    said: HashSet<String>,
}

impl Series {
    pub fn new(options: Options) -> anyhow::Result<Self> {
        let create = |path: &std::path::PathBuf| {
            File::create(path).with_context(|| format!("cannot write the transcript to {}", path.display()))
        };
        let transcript = options.transcript.as_ref().map(create).transpose()?.map(Transcript::new);
        Ok(Self { launch: options.launch(), options, transcript, server: None, said: HashSet::new() })
    }

    pub async fn play(&mut self) -> anyhow::Result<()> {
        let (transcript, mut played) = (self.transcript.clone(), 0);
        while self.options.games().is_none_or(|games| played < games) {
            let mut relay = Relay::new(Bot::start(&self.launch, transcript.clone())?, transcript.as_ref());
            if played == 0 && tokio::time::timeout(PROBATION, poll_fn(|cx| relay.poll_bot(cx, None))).await.is_ok() {
                relay = survive_early_end(relay).await?;
            }
            if self.server.is_none() {
                self.server = Some(connect(&self.options).await?);
            }
            let end = self.play_match(relay).await?;
            writeln!(std::io::stdout(), "{}", end.fields()).context("cannot print the result")?;
            played += u64::from(end.field("result") != Some("aborted"));
        }
        Ok(())
    }

    pub async fn quit(self) {
        if let Some(server) = self.server {
            server.quit().await;
        }
    }

    async fn play_match(&mut self, mut relay: Relay<'_>) -> anyhow::Result<Control> {
        let Self { server, said, options, .. } = self;
        let server = server.as_mut().context("not connected")?;
        let mut say_once = |key: &str, message: &str| said.insert(key.into()).then(|| say(message));
        server.send(&options.play_command());
        let end = loop {
            let line = match poll_fn(|cx| relay.poll(cx, server)).await {
                Event::Control(line) => line,
                Event::BotEndedEarly => {
                    relay = survive_early_end(relay).await?;
                    continue;
                }
                Event::Mishap(mishap) => {
                    say_once(mishap.kind, &mishap.text);
                    continue;
                }
                Event::Disconnected => bail!("the server closed the connection"),
            };
            let field = |key| line.field(key).unwrap_or_default();
            match line.word() {
                "end" => break line,
                "queued" if options.vs.is_none() && field("waiting") != field("seats") => {
                    say_once(
                        "queued",
                        &format!("waiting for a match ({} of {} seats)", field("waiting"), field("seats")),
                    );
                }
                "info" if field("warning") == "overdue" => {
                    _ = relay.silence_hint().and_then(|hint| say_once(hint, hint))
                }
                "info" => _ = say_once(line.field("warning").unwrap_or(field("text")), field("text")),
                // A hangup can cross the end of its match on the wire.
                "error" if field("code") == "not-in-match" => {}
                "error" => return Err(refusal(&line)),
                "unqueued" => bail!("the server ended the wait: {}", field("reason")),
                _ => {}
            }
        };
        if end.field("fault") == Some("timeout") {
            relay.silence_hint().and_then(|hint| say_once(hint, hint));
        }
        let exit = relay.bot.stop().await;
        if end.field("fault").is_some() && exit.has_news() {
            say(format_args!("your bot {exit}"));
        }
        Ok(end)
    }
}

async fn connect(options: &Options) -> anyhow::Result<Connection> {
    let mut server = Connection::open(options).await?;
    if let Some(name) = &options.name {
        server.ask(&format!("@login {name}")).await?.map_err(|error| refusal(&error))?;
    }
    Ok(server)
}

/// A bot may print all its moves and exit. One that failed, or said nothing, cannot play.
async fn survive_early_end(mut relay: Relay<'_>) -> anyhow::Result<Relay<'_>> {
    let has_printed = relay.bot.has_printed();
    let exit = relay.bot.stop().await;
    if has_printed && !exit.failed() { Ok(relay) } else { Err(anyhow!("before any match, your bot {exit}")) }
}
