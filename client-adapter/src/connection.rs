//! Lines to and from the server, which go on where they left off when the connection has to be
//! replaced.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use matchline_protocol::running_time::timeout;
use matchline_protocol::{
    Control, Dialler, LONGEST_LINE, LineReader, LineWriter, ServerFailure, ServerLine, Stream,
    Unconfirmed,
};
use tokio::net::TcpStream;
use tokio::time::{Interval, MissedTickBehavior};

pub const GREETING_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// The server pings once a second, so after this many seconds without a line the connection is
/// dead.
const QUIET_SECONDS: u32 = 4;

pub struct Connection {
    /// Whether others on a network could read it.
    pub is_exposed: bool,
    stream: Box<dyn Stream>,
    reader: LineReader,
    writer: LineWriter,
    resumption: Option<Resumption>,
}

struct Resumption {
    secret: String,
    grace: Duration,
    sent: Unconfirmed,
    received: u64,
    pings: u64,
    seconds: Interval,
    quiet_seconds: u32,
}

impl Connection {
    pub async fn open(dialler: &Dialler) -> Result<Self, ServerFailure> {
        let socket = dialler.connect().await?;
        match timeout(GREETING_TIME, Self::await_greeting(dialler, socket)).await {
            Ok(Ok((connection, greeting))) if greeting.word() == "hello" => Ok(connection),
            Ok(Ok((_, refusal))) => Err(ServerFailure::Refused(refusal)),
            Ok(Err(failure)) => Err(failure),
            Err(_) => Err(dialler.not_a_lobby()),
        }
    }

    /// Waits, without a limit, for the server's `@hello` or `@error`.
    pub async fn await_greeting(
        dialler: &Dialler,
        socket: TcpStream,
    ) -> Result<(Self, Control), ServerFailure> {
        let mut connection = Self {
            is_exposed: dialler.is_exposed(&socket),
            stream: dialler.shake_hands(socket).await?,
            reader: LineReader::new(LONGEST_LINE + "@".len()),
            writer: LineWriter::default(),
            resumption: None,
        };
        match connection.next().await {
            Some(ServerLine::Control(line)) if matches!(line.word(), "hello" | "error") => {
                Ok((connection, line))
            }
            _ => Err(dialler.not_a_lobby()),
        }
    }

    /// Also answers the first ping, so that the server knows the round trip before the first match.
    pub async fn become_resumable(&mut self) -> Result<(), ServerFailure> {
        let granted = self.ask("@resumable").await?;
        let mut seconds = tokio::time::interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let secret = granted.field("secret").unwrap_or_default().into();
        let grace = Duration::from_millis(number(&granted, "grace"));
        self.resumption = Some(Resumption {
            secret,
            grace,
            sent: Unconfirmed::default(),
            received: 0,
            pings: 0,
            seconds,
            quiet_seconds: 0,
        });
        poll_fn(|cx| match self.poll_next(cx) {
            Poll::Ready(_) => Poll::Ready(Err(ServerFailure::lost())),
            Poll::Pending
                if self
                    .resumption
                    .as_ref()
                    .is_some_and(|resumption| resumption.pings == 0) =>
            {
                Poll::Pending
            }
            Poll::Pending => Poll::Ready(Ok(())),
        })
        .await
    }

    /// For how long the server keeps the session after the connection breaks, if it does.
    pub fn grace(&self) -> Option<Duration> {
        self.resumption.as_ref().map(|resumption| resumption.grace)
    }

    /// Moves the session to a fresh connection. If that fails or is cancelled, it can be tried
    /// again.
    pub async fn resume_on(&mut self, mut fresh: Self) -> Result<(), ServerFailure> {
        let resumption = self.resumption.as_mut().ok_or_else(ServerFailure::lost)?;
        let resumed = fresh
            .ask(&format!(
                "@resume {} {}",
                resumption.secret, resumption.received
            ))
            .await?;
        if !resumption.sent.confirm(number(&resumed, "got")) {
            return Err(ServerFailure::Refused(Control::error(
                "no-session",
                "its count of lines is not the adapter's",
            )));
        }
        fresh.writer.push(resumption.sent.as_str());
        resumption.quiet_seconds = 0;
        fresh.resumption = self.resumption.take();
        *self = fresh;
        Ok(())
    }

    pub fn send(&mut self, line: &str) {
        self.writer.push_line(line);
        if let Some(resumption) = &mut self.resumption {
            resumption.sent.push(line);
            resumption.sent.push("\n");
        }
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.stream);
    }

    /// Pings are answered here. `None` is a connection that is closed, broken or silent.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<ServerLine>> {
        while let Poll::Ready(line) = self.reader.poll_line(cx, &mut self.stream) {
            let heard = line.and_then(Result::ok).map(ServerLine::parse);
            let Some(resumption) = self.resumption.as_mut().filter(|_| heard.is_some()) else {
                return Poll::Ready(heard);
            };
            resumption.quiet_seconds = 0;
            match heard {
                Some(ServerLine::Control(ping)) if ping.word() == "ping" => {
                    resumption.sent.confirm(number(&ping, "got"));
                    resumption.pings += 1;
                    self.writer.push_line(&format!(
                        "@pong {} {}",
                        number(&ping, "id"),
                        resumption.received
                    ));
                }
                heard => {
                    resumption.received += 1;
                    return Poll::Ready(heard);
                }
            }
        }
        let Some(resumption) = &mut self.resumption else {
            return Poll::Pending;
        };
        while resumption.quiet_seconds <= QUIET_SECONDS {
            ready!(resumption.seconds.poll_tick(cx));
            resumption.quiet_seconds += 1;
        }
        Poll::Ready(None)
    }

    /// Ready when the system has taken all that was sent.
    pub async fn drain(&mut self) -> Result<(), ServerFailure> {
        let draining = poll_fn(|cx| self.writer.poll_flush(cx, &mut self.stream));
        timeout(ANSWER_TIME, draining)
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(ServerFailure::lost)
    }

    pub async fn next(&mut self) -> Option<ServerLine> {
        poll_fn(|cx| {
            self.flush(cx);
            self.poll_next(cx)
        })
        .await
    }

    /// Sends a command, and returns its `@ok`.
    pub async fn ask(&mut self, command: &str) -> Result<Control, ServerFailure> {
        self.send(command);
        loop {
            match timeout(ANSWER_TIME, self.next())
                .await
                .ok()
                .flatten()
                .ok_or_else(ServerFailure::lost)?
            {
                ServerLine::Control(line) if line.word() == "ok" => return Ok(line),
                ServerLine::Control(line) if line.word() == "error" => {
                    return Err(ServerFailure::Refused(line));
                }
                _ => {}
            }
        }
    }

    /// Waits a moment for the server to close, so that the name is free when the adapter exits.
    pub async fn quit(mut self) {
        self.send("@quit");
        let _ = timeout(Duration::from_secs(1), async {
            while self.next().await.is_some() {}
        })
        .await;
    }
}

fn number(line: &Control, key: &str) -> u64 {
    line.field(key)
        .and_then(|value| value.parse().ok())
        .unwrap_or_default()
}
