//! Lines to and from the server, which go on where they left off when the connection has to be replaced.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::{Control, LineReader, LineWriter, MAX_LINE, Unconfirmed};
use tokio::time::{Interval, MissedTickBehavior, timeout};

use crate::dialler::{Dialler, Stream};
use crate::failure::Failure;

const GREETING_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// The server pings once a second, so after this many seconds without a line the connection is dead.
const QUIET_SECONDS: u32 = 4;
/// Tries overlap, so that one begins soon after the network is back, and yet a slow one can finish.
const REDIAL_EVERY: Duration = Duration::from_millis(400);

pub struct Connection {
    /// Whether others on a network could read it.
    pub is_exposed: bool,
    stream: Box<dyn Stream>,
    reader: LineReader,
    writer: LineWriter,
    lifeline: Option<Lifeline>,
}

struct Lifeline {
    secret: String,
    grace: Duration,
    sent: Unconfirmed,
    received: u64,
    pings: u64,
    seconds: Interval,
    quiet_seconds: u32,
}

pub enum Heard {
    Control(Control),
    Game(String),
}

impl Connection {
    pub async fn open(dialler: &Dialler) -> Result<Self, Failure> {
        let (stream, is_exposed) = dialler.dial().await?;
        let mut connection = Self {
            is_exposed,
            stream,
            reader: LineReader::new(MAX_LINE),
            writer: LineWriter::default(),
            lifeline: None,
        };
        match timeout(GREETING_TIME, connection.next()).await {
            Ok(Some(Heard::Control(line))) if line.word() == "hello" => Ok(connection),
            Ok(Some(Heard::Control(line))) if line.word() == "error" => Err(Failure::Refused(line)),
            _ => Err(dialler.not_a_lobby()),
        }
    }

    /// Also answers the first ping, so that the server knows the round trip before the first match.
    pub async fn become_resumable(&mut self) -> Result<(), Failure> {
        let granted = self.ask("@resumable").await?;
        let mut seconds = tokio::time::interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (secret, grace) =
            (granted.field("secret").unwrap_or_default().into(), Duration::from_millis(number(&granted, "grace")));
        self.lifeline = Some(Lifeline {
            secret,
            grace,
            sent: Unconfirmed::default(),
            received: 0,
            pings: 0,
            seconds,
            quiet_seconds: 0,
        });
        poll_fn(|cx| match self.poll_next(cx) {
            Poll::Ready(_) => Poll::Ready(Err(Failure::lost())),
            Poll::Pending if self.lifeline.as_ref().is_some_and(|lifeline| lifeline.pings == 0) => Poll::Pending,
            Poll::Pending => Poll::Ready(Ok(())),
        })
        .await
    }

    /// Replaces a broken connection, if the server still has the session and can be reached within its grace.
    pub async fn resume(&mut self, dialler: &Dialler) -> Result<(), Failure> {
        let mut lifeline = self.lifeline.take().ok_or_else(Failure::lost)?;
        let deadline = Instant::now() + lifeline.grace;
        while let Ok(mut fresh) = tokio::time::timeout_at(deadline.into(), redial(dialler)).await {
            match timeout(GREETING_TIME, fresh.ask(&format!("@resume {} {}", lifeline.secret, lifeline.received))).await
            {
                Ok(Ok(resumed)) if lifeline.sent.confirm(number(&resumed, "got")) => {
                    fresh.writer.push(lifeline.sent.as_str());
                    lifeline.quiet_seconds = 0;
                    *self = Self { lifeline: Some(lifeline), ..fresh };
                    return Ok(());
                }
                Err(_) | Ok(Err(Failure::Lost(_))) => {}
                Ok(_) => break,
            }
        }
        Err(Failure::lost())
    }

    pub fn send(&mut self, line: &str) {
        self.writer.push_line(line);
        if let Some(lifeline) = &mut self.lifeline {
            lifeline.sent.push(line);
            lifeline.sent.push("\n");
        }
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.stream);
    }

    /// Pings are answered here. `None` is a connection that is closed, broken or silent.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Heard>> {
        while let Poll::Ready(line) = self.reader.poll_line(cx, &mut self.stream) {
            let heard =
                line.and_then(Result::ok).map(|line| Control::parse(line).map_or_else(Heard::Game, Heard::Control));
            let Some(lifeline) = self.lifeline.as_mut().filter(|_| heard.is_some()) else { return Poll::Ready(heard) };
            lifeline.quiet_seconds = 0;
            match heard {
                Some(Heard::Control(ping)) if ping.word() == "ping" => {
                    lifeline.sent.confirm(number(&ping, "got"));
                    lifeline.pings += 1;
                    self.writer.push_line(&format!("@pong {} {}", number(&ping, "id"), lifeline.received));
                }
                heard => {
                    lifeline.received += 1;
                    return Poll::Ready(heard);
                }
            }
        }
        let Some(lifeline) = &mut self.lifeline else { return Poll::Pending };
        while lifeline.quiet_seconds <= QUIET_SECONDS {
            ready!(lifeline.seconds.poll_tick(cx));
            lifeline.quiet_seconds += 1;
        }
        Poll::Ready(None)
    }

    async fn next(&mut self) -> Option<Heard> {
        poll_fn(|cx| {
            self.flush(cx);
            self.poll_next(cx)
        })
        .await
    }

    /// Sends a command, and returns its `@ok`.
    pub async fn ask(&mut self, command: &str) -> Result<Control, Failure> {
        self.send(command);
        loop {
            match timeout(ANSWER_TIME, self.next()).await.ok().flatten().ok_or_else(Failure::lost)? {
                Heard::Control(line) if line.word() == "ok" => return Ok(line),
                Heard::Control(line) if line.word() == "error" => return Err(Failure::Refused(line)),
                _ => {}
            }
        }
    }

    /// Waits a moment for the server to close, so that the name is free when the adapter exits.
    pub async fn quit(mut self) {
        self.send("@quit");
        let _ = timeout(Duration::from_secs(1), async { while self.next().await.is_some() {} }).await;
    }
}

/// The first of a run of tries to be greeted.
async fn redial(dialler: &Dialler) -> Connection {
    use futures::StreamExt;

    let (mut tries, mut pace) = (futures::stream::FuturesUnordered::new(), tokio::time::interval(REDIAL_EVERY));
    loop {
        tokio::select! {
            _ = pace.tick() => tries.push(Connection::open(dialler)),
            Some(tried) = tries.next() => if let Ok(connection) = tried { return connection },
        }
    }
}

fn number(line: &Control, key: &str) -> u64 {
    line.field(key).and_then(|value| value.parse().ok()).unwrap_or_default()
}
