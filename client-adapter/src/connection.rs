//! The connection to the server. When it has to be replaced, its lines go on where they left off.

use std::future::poll_fn;
use std::str::FromStr;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use matchline_protocol::running_time::timeout;
use matchline_protocol::{
    Control, Dialler, LONGEST_LINE, LineReader, LineWriter, ServerFailure, ServerLine, Stream,
    Unconfirmed,
};
use tokio::net::TcpStream;
use tokio::time::{Instant, Interval, MissedTickBehavior};

pub const GREETING_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// The server pings once a second, so after this many seconds without a byte the connection is
/// dead.
const QUIET_SECONDS: u32 = 4;
/// On a slow link, pings wait behind a game's output. So while bytes come, a pong is sent this
/// often even with no ping.
const PONG_INTERVAL: Duration = Duration::from_millis(500);

pub struct Connection {
    stream: Box<dyn Stream>,
    reader: LineReader,
    writer: LineWriter,
    resume_state: Option<ResumeState>,
}

/// What a resumable session needs in order to notice a dead connection, and to go on over a new
/// one.
struct ResumeState {
    secret: String,
    grace: Duration,
    sent: Unconfirmed,
    /// How many lines have come from the server, not counting pings.
    received: u64,
    pings: u64,
    /// Ticks once a second, to count `quiet_seconds`.
    seconds: Interval,
    quiet_seconds: u32,
    /// How many bytes had been read from the present connection, when that was last looked at.
    bytes_seen: u64,
    last_pong: Instant,
}

impl ResumeState {
    fn pong(&mut self, ping_id: u64, writer: &mut LineWriter) {
        writer.push_line(&format!("@pong {ping_id} {}", self.received));
        self.last_pong = Instant::now();
    }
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
            stream: dialler.handshake(socket).await?,
            reader: LineReader::new(LONGEST_LINE + "@".len()).keeping_padding(),
            writer: LineWriter::default(),
            resume_state: None,
        };
        match connection.next().await {
            Some(ServerLine::Control(line)) if matches!(line.word(), "hello" | "error") => {
                Ok((connection, line))
            }
            _ => Err(dialler.not_a_lobby()),
        }
    }

    /// Makes the session resumable. Also waits for the first ping and answers it, so that the
    /// server knows the round trip before the first match.
    pub async fn become_resumable(&mut self) -> Result<(), ServerFailure> {
        let granted = self.ask("@resumable").await?;
        let mut seconds = tokio::time::interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let secret = granted.field("secret").unwrap_or_default().into();
        let grace = Duration::from_millis(number_field(&granted, "grace"));
        self.resume_state = Some(ResumeState {
            secret,
            grace,
            sent: Unconfirmed::default(),
            received: 0,
            pings: 0,
            seconds,
            quiet_seconds: 0,
            bytes_seen: self.reader.bytes_read(),
            last_pong: Instant::now(),
        });
        poll_fn(|cx| {
            if self.poll_next(cx).is_ready() {
                return Poll::Ready(Err(ServerFailure::lost()));
            }
            match &self.resume_state {
                Some(state) if state.pings == 0 => Poll::Pending,
                _ => Poll::Ready(Ok(())),
            }
        })
        .await
    }

    /// For how long the server keeps the session after the connection breaks, if it does.
    pub fn grace(&self) -> Option<Duration> {
        self.resume_state.as_ref().map(|state| state.grace)
    }

    /// Moves the session to a fresh connection. If that fails or is cancelled, it can be tried
    /// again.
    pub async fn resume_on(&mut self, mut fresh: Self) -> Result<(), ServerFailure> {
        let state = self.resume_state.as_mut().ok_or_else(ServerFailure::lost)?;
        let command = format!("@resume {} {}", state.secret, state.received);
        let resumed = fresh.ask(&command).await?;
        if !state.sent.confirm(number_field(&resumed, "got")) {
            let error = Control::error("no-session", "its count of lines is not the adapter's");
            return Err(ServerFailure::Refused(error));
        }
        fresh.writer.push(state.sent.as_str());
        state.quiet_seconds = 0;
        fresh.resume_state = self.resume_state.take();
        *self = fresh;
        Ok(())
    }

    pub fn send(&mut self, line: &str) {
        self.writer.push_line(line);
        if let Some(state) = &mut self.resume_state {
            state.sent.push(line);
            state.sent.push("\n");
        }
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let _ = self.writer.poll_flush(cx, &mut self.stream);
    }

    /// The next line that is not a ping; pings are answered here. `None` means that the connection
    /// is closed, broken or silent.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<ServerLine>> {
        while let Poll::Ready(line) = self.reader.poll_line(cx, &mut self.stream) {
            let Some(Ok(line)) = line else {
                return Poll::Ready(None);
            };
            let line = ServerLine::parse(line);
            let Some(state) = &mut self.resume_state else {
                return Poll::Ready(Some(line));
            };
            state.quiet_seconds = 0;
            match line {
                ServerLine::Control(ping) if ping.word() == "ping" => {
                    state.sent.confirm(number_field(&ping, "got"));
                    state.pings += 1;
                    state.pong(number_field(&ping, "id"), &mut self.writer);
                }
                line => {
                    state.received += 1;
                    return Poll::Ready(Some(line));
                }
            }
        }
        let Some(state) = &mut self.resume_state else {
            return Poll::Pending;
        };
        let bytes_read = self.reader.bytes_read();
        if std::mem::replace(&mut state.bytes_seen, bytes_read) != bytes_read {
            state.quiet_seconds = 0;
            if state.last_pong.elapsed() >= PONG_INTERVAL {
                state.pong(0, &mut self.writer);
                let _ = self.writer.poll_flush(cx, &mut self.stream);
            }
        }
        while state.quiet_seconds <= QUIET_SECONDS {
            ready!(state.seconds.poll_tick(cx));
            state.quiet_seconds += 1;
        }
        Poll::Ready(None)
    }

    /// Waits until all that was sent has been written to the socket.
    pub async fn drain(&mut self) -> Result<(), ServerFailure> {
        let draining = poll_fn(|cx| self.writer.poll_flush(cx, &mut self.stream));
        match timeout(ANSWER_TIME, draining).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(ServerFailure::lost()),
        }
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
            let Ok(Some(line)) = timeout(ANSWER_TIME, self.next()).await else {
                return Err(ServerFailure::lost());
            };
            match line {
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
        let closing = async { while self.next().await.is_some() {} };
        let _ = timeout(Duration::from_secs(1), closing).await;
    }
}

/// Zero if the field is missing, or is no number.
pub fn number_field<N: FromStr + Default>(line: &Control, key: &str) -> N {
    line.field(key)
        .and_then(|value| value.parse().ok())
        .unwrap_or_default()
}
