//! Lines in both directions, over one connection or, if the link is resumable, over one after
//! another. The caller supplies the time.

mod timing;

use std::ops::RangeInclusive;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::Control;

use crate::net::resume_state::{ResumeState, RoundTrip};
use crate::net::socket::{Delivery, Socket};
use crate::net::wire::{Line, Wire};
use crate::net::{Origin, Pass, Transport};
use crate::uptime::Alarm;

/// Bounds one poll, so that a flood of pongs cannot hold up other tasks.
const PONGS_PER_POLL: usize = 16;
/// How often a prompt that is lost is looked for, since nothing announces its arrival.
const LOST_PROMPT_INTERVAL: Duration = Duration::from_millis(10);

pub struct Link {
    origin: Origin,
    /// Also held while the link waits to be resumed. Otherwise a client could keep any number of
    /// sessions alive by taking turns.
    pass: Option<Pass>,
    /// Absent once closed, and while the link waits to be resumed.
    wire: Option<Wire>,
    line_limit: usize,
    resumable: Option<Box<Resumable>>,
    bytes_from_earlier_wires: u64,
    /// The size of the pongs that answered pings. They do not count as input.
    pong_bytes: u64,
    /// The time from the loss of the last connection until the input was known to have ended.
    loss: Option<RangeInclusive<Instant>>,
}

struct Resumable {
    resume_state: ResumeState,
    beat_alarm: Alarm,
}

/// A new connection, on its way to the link that it is to continue.
pub struct Resumption {
    wire: Wire,
    pass: Pass,
    /// How many of the link's lines the client has.
    got: u64,
}

impl Link {
    pub fn new(transport: Box<dyn Transport>, pass: Pass, line_limit: usize) -> Self {
        Self {
            origin: pass.origin(),
            pass: Some(pass),
            wire: Some(Wire::new(transport, line_limit)),
            line_limit,
            resumable: None,
            bytes_from_earlier_wires: 0,
            pong_bytes: 0,
            loss: None,
        }
    }

    /// The address whose limits this link counts against.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn set_line_limit(&mut self, bytes: usize) {
        self.line_limit = bytes;
        if let Some(wire) = &mut self.wire {
            wire.reader.set_limit(bytes);
        }
    }

    /// Queues whole lines.
    pub fn send(&mut self, lines: &str) {
        if let Some(wire) = &mut self.wire {
            wire.writer.push(lines);
        }
        if let Some(resume_state) = self.resume_state() {
            resume_state.record(lines);
        }
    }

    pub fn flush(&mut self, cx: &mut Context<'_>, now: Instant) {
        if let Some(resume_state) = self.resume_state()
            && resume_state.wants_early_ping()
        {
            self.ping(now);
        }
        if let Some(wire) = &mut self.wire {
            wire.flush(cx);
        }
    }

    /// Whether it is connected, and all that was queued has been written.
    pub fn is_flushed(&self) -> bool {
        (self.wire.as_ref()).is_some_and(|wire| wire.writer.is_flushed())
    }

    /// `None` is the end of input. On a resumable link, that comes only when the grace has run out.
    pub fn poll_line(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Option<Line>> {
        if self.resumable.is_some() {
            if let Some(line) = self.next_counted_line(cx, now) {
                return Poll::Ready(Some(line));
            }
            ready!(self.poll_beats(cx, now));
            return Poll::Ready(None);
        }
        let Some(wire) = &mut self.wire else {
            return Poll::Ready(None);
        };
        let line = ready!(wire.poll_line(cx)).or_else(|| wire.reader.take_rest());
        if line.is_none() {
            self.loss.get_or_insert(now..=now);
        }
        Poll::Ready(line)
    }

    /// The next line that is not a pong. Half a line at a break is dropped, since it will be sent
    /// again.
    fn next_counted_line(&mut self, cx: &mut Context<'_>, now: Instant) -> Option<Line> {
        for _ in 0..PONGS_PER_POLL {
            let resume_state = &mut self.resumable.as_mut()?.resume_state;
            let Poll::Ready(line) = self.wire.as_mut()?.poll_line(cx) else {
                return None;
            };
            let Some(line) = line else {
                resume_state.begin_outage(now);
                self.detach();
                return None;
            };
            resume_state.note_input(now);
            let text = line.as_deref().ok();
            match text.and_then(|text| text.split_once(char::is_whitespace)) {
                Some((word, arguments)) if word.eq_ignore_ascii_case("@pong") => {
                    if resume_state.pong(arguments, now) {
                        self.pong_bytes += (word.len() + 1 + arguments.len()) as u64;
                        self.measure_round_trip();
                    }
                }
                _ => {
                    resume_state.count_line();
                    return Some(line);
                }
            }
        }
        cx.waker().wake_by_ref();
        None
    }

    /// Ready when the client has been gone too long.
    fn poll_beats(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<()> {
        while let Some(resumable) = self.resumable.as_deref_mut() {
            let resume_state = &mut resumable.resume_state;
            let mut wake_at = resume_state.next_beat;
            if self.wire.is_some() && resume_state.refunds.delivery() == Delivery::Lost {
                wake_at = wake_at.min(now + LOST_PROMPT_INTERVAL);
            }
            ready!(resumable.beat_alarm.poll(cx, wake_at, now));
            if resume_state.beat(now) {
                self.ping(now);
            } else if resume_state.is_grace_over(now) {
                self.loss = resume_state.outage_since.map(|since| since..=now);
                self.resumable = None;
                self.detach();
            } else {
                self.detach();
            }
        }
        Poll::Ready(())
    }

    /// Sends the pings that are due, and reads nothing. Call it while waiting for something else.
    pub fn keep_alive(&mut self, cx: &mut Context<'_>, now: Instant) {
        let (Some(wire), Some(resumable)) = (&mut self.wire, &mut self.resumable) else {
            return;
        };
        let alarm = &mut resumable.beat_alarm;
        let resume_state = &mut resumable.resume_state;
        while alarm.poll(cx, resume_state.next_beat, now).is_ready() {
            let ping = resume_state.beat_without_reading(now);
            wire.writer.push_line(ping.as_str());
            wire.flush(cx);
        }
    }

    fn ping(&mut self, now: Instant) {
        if let (Some(wire), Some(resumable)) = (&mut self.wire, &mut self.resumable) {
            let ping = resumable.resume_state.ping(now);
            wire.writer.push_line(ping.as_str());
        }
    }

    /// From the next line on, lines are counted, and kept until the client confirms them.
    pub fn make_resumable(&mut self, grace: Duration, round_trip: RoundTrip, now: Instant) {
        let mut resume_state = ResumeState::new(grace, now);
        resume_state.round_trip = round_trip;
        self.resumable = Some(Box::new(Resumable {
            resume_state,
            beat_alarm: Alarm::new(),
        }));
        self.ping(now);
    }

    pub fn resume_state(&mut self) -> Option<&mut ResumeState> {
        Some(&mut self.resumable.as_mut()?.resume_state)
    }

    /// Whether the link is waiting to be resumed.
    pub fn is_broken(&self) -> bool {
        self.wire.is_none() && self.resumable.is_some()
    }

    /// Gives up the connection, for another link to go on with. This one is left with no input.
    pub fn hand_over(&mut self, got: u64) -> Option<Resumption> {
        Some(Resumption {
            wire: self.detach()?,
            pass: self.pass.take()?,
            got,
        })
    }

    /// Gives up the connection, for another protocol to go on with. This link is left with no
    /// input.
    pub fn take_transport(&mut self) -> Option<Box<dyn Transport>> {
        Some(self.detach()?.transport)
    }

    /// Goes on over a new connection, in place of any other.
    pub fn resume(&mut self, resumption: Resumption, now: Instant) {
        let Resumption {
            mut wire,
            pass,
            got,
        } = resumption;
        if let Some(resume_state) = self.resume_state()
            && resume_state.sent.confirm(got)
        {
            resume_state.note_input(now);
            resume_state.excused(now);
            let answer = Control::new("ok").with("got", resume_state.received);
            wire.writer.push_line(answer.as_str());
            wire.writer.push(resume_state.sent.as_str());
            wire.reader.set_limit(self.line_limit);
            self.detach();
            self.wire = Some(wire);
            self.send_prompt_again();
            // The link keeps its own place, which a full server could not give it again.
            let origin = pass.origin();
            drop(pass);
            if let Some(own) = &mut self.pass {
                own.move_to(origin);
                self.origin = own.origin();
            }
        } else {
            let refusal = Control::error(
                "no-session",
                "that session is over, or it never sent so many lines",
            );
            wire.writer.push_line(refusal.as_str());
            tokio::spawn(close(wire, Some(pass)));
        }
    }

    fn detach(&mut self) -> Option<Wire> {
        self.give_up_on_prompt();
        let wire = self.wire.take()?;
        self.bytes_from_earlier_wires += wire.reader.bytes_read();
        Some(wire)
    }

    /// Makes the next read ask the operating system, though no input was announced.
    pub fn force_next_read(&mut self) {
        if let Some(socket) = self.socket() {
            socket.force_next_read();
        }
    }

    fn socket(&mut self) -> Option<&mut Socket> {
        self.wire.as_mut()?.transport.socket()
    }

    /// How many bytes are held for the client.
    pub fn backlog(&self) -> usize {
        let unwritten = self.wire.as_ref().map_or(0, |wire| wire.writer.backlog());
        let unconfirmed = match &self.resumable {
            Some(resumable) => resumable.resume_state.sent.bytes(),
            None => 0,
        };
        unwritten.max(unconfirmed)
    }

    /// How many bytes the client has sent, not counting answers to pings.
    pub fn bytes_read(&self) -> u64 {
        let from_this_wire = match &self.wire {
            Some(wire) => wire.reader.bytes_read(),
            None => 0,
        };
        (self.bytes_from_earlier_wires + from_this_wire).saturating_sub(self.pong_bytes)
    }

    /// Returns a future that finishes closing the connection, if there still is one.
    pub fn close(&mut self) -> Option<impl Future<Output = ()> + use<>> {
        self.resumable = None;
        let wire = self.detach()?;
        Some(close(wire, self.pass.take()))
    }
}

/// Holds the pass, so that the connection is counted until it is closed.
async fn close(wire: Wire, _pass: Option<Pass>) {
    wire.close().await;
}
