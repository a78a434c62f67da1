//! What a link can tell a match's clock: how far away its client is, whether a prompt has reached
//! it, and which time is not its fault.

use std::time::{Duration, Instant};

use super::Link;
use crate::net::refunds::PromptInTransit;
use crate::net::socket::Delivery;

/// How soon after a stall of the server the loss of a connection is put down to that stall.
const LOSS_WINDOW_AFTER_STALL: Duration = Duration::from_secs(2);
/// Linux takes at least this long to find that something was lost. Most prompts are answered
/// sooner, and cost no question to the kernel.
const FIRST_RETRANSMISSION: Duration = Duration::from_millis(200);
/// By this time, a prompt that is lost has been found to be.
const LATEST_RETRANSMISSION: Duration = Duration::from_secs(2);

impl Link {
    /// The round trip as the kernel measures it. Pongs can be sent late on purpose, so they count
    /// only where the kernel sees no further than a relay.
    pub fn measure_round_trip(&mut self) -> Option<Duration> {
        let is_connected = self.wire.is_some();
        let direct = self.socket().filter(|socket| !socket.is_relayed());
        let by_kernel = direct.map(|socket| socket.least_round_trip());
        let Some(resume_state) = self.resume_state() else {
            return by_kernel.flatten();
        };
        let mut shown = resume_state.round_trip.lock();
        if is_connected {
            *shown = by_kernel.unwrap_or_else(|| resume_state.pong_time());
        }
        *shown
    }

    /// Call it as a prompt is queued. `has_lines` is false if the client needs nothing more in
    /// order to reply.
    pub fn await_reply(&mut self, has_lines: bool) {
        if self.resumable.is_none() {
            return;
        }
        let prompt = match (
            has_lines,
            self.socket().map(|socket| socket.bytes_written()),
        ) {
            (false, _) => PromptInTransit::new(Delivery::Arrived, 0),
            (true, Some(offset)) => PromptInTransit::new(Delivery::InFlight, offset),
            (true, None) => PromptInTransit::new(Delivery::Unsent, 0),
        };
        if let Some(resume_state) = self.resume_state() {
            resume_state.refunds.prompt = Some(prompt);
        }
    }

    pub fn await_no_reply(&mut self) {
        if let Some(resume_state) = self.resume_state() {
            resume_state.refunds.prompt = None;
        }
    }

    /// How much time in this match the clock should overlook.
    pub fn excused(&mut self, now: Instant) -> Duration {
        if let Some(prompt) = self.prompt_on_its_way()
            && (prompt.age(now) >= FIRST_RETRANSMISSION
                || self.socket().is_some_and(|socket| socket.is_relayed()))
        {
            self.trace_prompt();
        }
        self.resume_state()
            .map_or(Duration::ZERO, |resume_state| resume_state.excused(now))
    }

    /// Whether the open prompt is known to be lost. Nothing announces its arrival, so the link must
    /// then be polled even if it was not woken.
    pub fn has_lost_prompt(&self) -> bool {
        let resumable = self.resumable.as_ref();
        resumable.is_some_and(|it| it.resume_state.refunds.delivery() == Delivery::Lost)
    }

    /// Whether the match counts, and the client may get time free for want of its prompt.
    pub fn may_lack_prompt(&self) -> bool {
        self.resumable.as_ref().is_some_and(|resumable| {
            let refunds = &resumable.resume_state.refunds;
            refunds.match_counts() && refunds.delivery() != Delivery::Arrived
        })
    }

    /// Whether silence up to now may be an outage that is refunded. A ping settles it.
    pub fn may_be_cut_off(&mut self, now: Instant) -> bool {
        self.trace_prompt();
        if let Some(resume_state) = self.resume_state()
            && resume_state.assume_outage(now)
        {
            self.ping(now);
        }
        self.resume_state()
            .is_some_and(|resume_state| resume_state.is_excusing(now))
    }

    /// How long it may take to find that the open prompt is lost.
    pub fn time_to_trace_prompt(&mut self) -> Duration {
        match self.prompt_on_its_way() {
            Some(prompt) if prompt.delivery == Delivery::InFlight => LATEST_RETRANSMISSION,
            _ => Duration::ZERO,
        }
    }

    /// Whether the client is gone, and may have gone because the server stalled at that moment.
    pub fn may_be_lost_to(&self, stall: Instant, now: Instant) -> bool {
        let resumable = self.resumable.as_ref();
        let outage_since = resumable.and_then(|resumable| resumable.resume_state.outage_since);
        let loss = match (outage_since, &self.loss) {
            (Some(since), _) => since..=now,
            (None, Some(loss)) => loss.clone(),
            (None, None) => return false,
        };
        *loss.start() <= stall + LOSS_WINDOW_AFTER_STALL && stall <= *loss.end()
    }

    /// Call it before the connection is dropped, to settle how far the open prompt came on it.
    pub(super) fn give_up_on_prompt(&mut self) {
        let Some(delivery) = self.delivery_on_socket() else {
            return;
        };
        if delivery == Delivery::Lost
            && let Some(socket) = self.socket()
        {
            socket.discard_output();
        }
        self.set_delivery(if delivery == Delivery::InFlight {
            Delivery::Arrived
        } else {
            delivery
        });
    }

    /// Call it once a new connection has taken over.
    pub(super) fn send_prompt_again(&mut self) {
        if let Some(offset) = self.socket().map(|socket| socket.bytes_written())
            && let Some(prompt) = self.prompt_on_its_way()
        {
            prompt.delivery = Delivery::InFlight;
            prompt.offset = offset;
        }
    }

    fn trace_prompt(&mut self) {
        match self.delivery_on_socket() {
            // While there is a connection, only a client that does not read keeps a prompt unsent.
            None | Some(Delivery::Unsent) => {}
            Some(delivery) => self.set_delivery(delivery),
        }
    }

    /// `None` unless a prompt is on its way over a socket.
    fn delivery_on_socket(&mut self) -> Option<Delivery> {
        let offset = self.prompt_on_its_way()?.offset;
        Some(self.socket()?.delivery_from(offset))
    }

    fn set_delivery(&mut self, delivery: Delivery) {
        if let Some(prompt) = self.prompt_on_its_way() {
            prompt.delivery = delivery;
        }
    }

    fn prompt_on_its_way(&mut self) -> Option<&mut PromptInTransit> {
        let prompt = self.resume_state()?.refunds.prompt.as_mut()?;
        (prompt.delivery != Delivery::Arrived).then_some(prompt)
    }
}
