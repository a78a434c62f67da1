//! Lines in both directions, over one connection or, with a lifeline, over one after another.

use std::future::poll_fn;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures::FutureExt;
use matchline_protocol::{Control, LineReader, LineWriter, Unreadable};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Interval, MissedTickBehavior};

use super::lifeline::{BEAT, Lifeline, RoundTrip};
use super::{Pass, Socket, Stream};

/// Bounds on the wait for a peer to read the last lines and close its end.
const LINGER: Duration = Duration::from_secs(1);
const LINGER_BYTES: u64 = 1 << 20;
const PONGS_PER_POLL: usize = 16;

type Line = Result<String, Unreadable>;

pub struct Link {
    /// Held while a lifeline waits too, or a client could keep any number of sessions by turns.
    pass: Arc<Pass>,
    /// Absent once closed, and while a lifeline waits for another connection.
    wire: Option<Wire>,
    lifeline: Option<Box<(Lifeline, Interval)>>,
    /// Bytes read from earlier connections, and bytes of pongs that were asked for.
    earlier_bytes: u64,
    pong_bytes: u64,
}

/// One connection.
pub struct Wire {
    stream: Stream,
    reader: LineReader,
    writer: LineWriter,
}

impl Link {
    pub fn new(stream: Stream, pass: Pass, line_limit: usize) -> Self {
        let wire = Wire { stream, reader: LineReader::new(line_limit), writer: LineWriter::default() };
        Self { pass: pass.into(), wire: Some(wire), lifeline: None, earlier_bytes: 0, pong_bytes: 0 }
    }

    /// That of the first connection.
    pub fn address(&self) -> IpAddr {
        self.pass.address
    }

    /// Queues whole lines.
    pub fn send(&mut self, lines: &str) {
        self.wire.iter_mut().for_each(|wire| wire.writer.push(lines));
        self.lifeline.iter_mut().for_each(|lifeline| lifeline.0.record(lines));
    }

    /// Writes what the socket takes, and arranges a wake-up for the rest. A broken socket shows when it is read.
    pub fn flush(&mut self, cx: &mut Context<'_>) {
        if self.lifeline.as_ref().is_some_and(|lifeline| lifeline.0.wants_early_ping()) {
            self.ping();
        }
        if let Some(wire) = &mut self.wire {
            let _ = wire.writer.poll_flush(cx, &mut wire.stream);
        }
    }

    /// `None` is the end of input. With a lifeline, that comes only when the grace has run out.
    pub fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Option<Line>> {
        match (&mut self.wire, &self.lifeline) {
            (None, None) => Poll::Ready(None),
            (Some(wire), None) => {
                Poll::Ready(ready!(wire.reader.poll_line(cx, &mut wire.stream)).or_else(|| wire.reader.take_rest()))
            }
            (_, Some(_)) => {
                self.poll_counted(cx).map_or_else(|| self.poll_beats(cx).map(|()| None), |line| Poll::Ready(Some(line)))
            }
        }
    }

    /// The next line that is not a pong. Half a line at a break is dropped, since it will be sent again.
    fn poll_counted(&mut self, cx: &mut Context<'_>) -> Option<Line> {
        for _ in 0..PONGS_PER_POLL {
            let (wire, (lifeline, _)) = (self.wire.as_mut()?, &mut **self.lifeline.as_mut()?);
            let Poll::Ready(line) = wire.reader.poll_line(cx, &mut wire.stream) else { return None };
            let Some(line) = line else {
                lifeline.broke(Instant::now());
                return self.detach().and(None);
            };
            lifeline.heard(Instant::now);
            match line.as_deref().ok().and_then(|line| line.split_once(char::is_whitespace)) {
                Some((word, arguments)) if word.eq_ignore_ascii_case("@pong") => {
                    let was_asked_for = lifeline.pong(arguments, Instant::now());
                    self.pong_bytes += u64::from(was_asked_for) * (word.len() + 1 + arguments.len()) as u64;
                }
                _ => {
                    lifeline.count_line();
                    return Some(line);
                }
            }
        }
        cx.waker().wake_by_ref();
        None
    }

    /// Ready when the client has been gone too long.
    fn poll_beats(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Some((lifeline, beats)) = self.lifeline.as_deref_mut() {
            ready!(beats.poll_tick(cx));
            let now = Instant::now();
            match lifeline.beat(now) {
                true => self.ping(),
                false if lifeline.is_past_saving(now) => break,
                false => drop(self.detach()),
            }
        }
        (self.wire, self.lifeline) = (None, None);
        Poll::Ready(())
    }

    fn ping(&mut self) {
        if let Some((wire, lifeline)) = self.wire.as_mut().zip(self.lifeline.as_mut()) {
            wire.writer.push_line(lifeline.0.ping(Instant::now()).as_str());
        }
    }

    /// From the next line on, lines are counted, and kept until the client confirms them.
    pub fn add_lifeline(&mut self, grace: Duration) -> RoundTrip {
        let (lifeline, mut beats) =
            (Lifeline::new(grace), tokio::time::interval_at((Instant::now() + BEAT).into(), BEAT));
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let round_trip = lifeline.round_trip.clone();
        self.lifeline = Some(Box::new((lifeline, beats)));
        self.ping();
        round_trip
    }

    pub fn lifeline(&mut self) -> Option<&mut Lifeline> {
        self.lifeline.as_mut().map(|lifeline| &mut lifeline.0)
    }

    /// Whether silence up to now may be an outage that the grace covers. A ping settles it.
    pub fn may_be_cut_off(&mut self, now: Instant) -> bool {
        if self.lifeline().is_some_and(|lifeline| lifeline.begin_doubt(now)) {
            self.ping();
        }
        self.lifeline().is_some_and(|lifeline| lifeline.is_excusing(now))
    }

    /// Whether it is waiting for another connection.
    pub fn is_broken(&self) -> bool {
        self.wire.is_none() && self.lifeline.is_some()
    }

    /// Takes the connection away.
    pub fn detach(&mut self) -> Option<Wire> {
        self.wire.take().inspect(|wire| self.earlier_bytes += wire.reader.bytes_read())
    }

    /// Goes on over a new connection, whose client has `got` so many lines, in place of any other.
    pub fn resume(&mut self, mut wire: Wire, got: u64) {
        let Some(lifeline) = self.lifeline().and_then(|lifeline| lifeline.sent.confirm(got).then_some(lifeline)) else {
            wire.writer.push_line(
                Control::error("no-session", "that session is over, or it never sent so many lines").as_str(),
            );
            return drop(tokio::spawn(wire.close()));
        };
        lifeline.heard(Instant::now);
        wire.writer.push_line(Control::new("ok").with("got", lifeline.received).as_str());
        wire.writer.push(lifeline.sent.as_str());
        self.detach();
        self.wire = Some(wire);
    }

    pub fn insist(&mut self) {
        self.wire.iter_mut().for_each(|wire| Socket::insist(&mut wire.stream));
    }

    /// How many bytes are held for the client.
    pub fn backlog(&self) -> usize {
        let unwritten = self.wire.as_ref().map_or(0, |wire| wire.writer.backlog());
        self.lifeline.as_ref().map_or(unwritten, |lifeline| unwritten.max(lifeline.0.sent.bytes()))
    }

    /// Not counting answers to pings.
    pub fn bytes_read(&self) -> u64 {
        (self.earlier_bytes + self.wire.as_ref().map_or(0, |wire| wire.reader.bytes_read()))
            .saturating_sub(self.pong_bytes)
    }

    pub fn close(&mut self) -> Option<impl Future<Output = ()> + use<>> {
        self.lifeline = None;
        let pass = self.pass.clone();
        self.detach().map(|wire| wire.close().map(|()| drop(pass)))
    }
}

impl Wire {
    /// Sends what is queued, half-closes, and drains for a moment, so that no reset destroys the last lines.
    async fn close(mut self) {
        let goodbye = async {
            poll_fn(|cx| self.writer.poll_flush(cx, &mut self.stream)).await?;
            self.stream.shutdown().await?;
            tokio::io::copy(&mut (&mut self.stream).take(LINGER_BYTES), &mut tokio::io::sink()).await
        };
        let _ = tokio::time::timeout(LINGER, goodbye).await;
    }
}
