//! One seat's clock. The caller supplies the time.

use std::time::{Duration, Instant};

use super::Pace;
use crate::games::{ReplyShape, TimeControl};

/// The time that a person gets free with each reply.
const THINKING_TIME: Duration = Duration::from_secs(600);
/// A reply found this long after its deadline shows that the server was not looking.
const STALL: Duration = Duration::from_millis(20);

/// A first reply that takes this long earns a reminder, since the bot probably does not flush its
/// output.
const OVERDUE: Duration = Duration::from_secs(3);

pub struct Clock {
    bank: Duration,
    delay: Duration,
    increment: Duration,
    lag: Duration,
    /// What is left of the free time for starting.
    startup: Duration,
    /// Whether the next reply may use that. The first one may.
    draws_on_startup: bool,
    /// After how long the match goes on without the next reply.
    within: Option<Duration>,
    pace: Pace,
    may_remind: bool,
    was_late: bool,
    open_prompt: Option<OpenPrompt>,
    used: Duration,
    excused: Duration,
    excused_ms_taken: u64,
}

#[derive(Clone, Copy)]
struct OpenPrompt {
    since: Instant,
    deadline: Instant,
    /// The last moment at which the reply was known not to be in.
    last_look: Instant,
}

impl Clock {
    pub fn new(control: TimeControl, pace: Pace) -> Self {
        let delay = Duration::from_millis(control.delay_ms);
        Self {
            bank: Duration::from_millis(control.time_ms),
            delay: if pace == Pace::ByHand {
                delay.max(THINKING_TIME)
            } else {
                delay
            },
            startup: Duration::from_millis(control.startup_ms),
            increment: Duration::from_millis(control.increment_ms),
            lag: Duration::from_millis(control.lag_ms),
            draws_on_startup: true,
            within: None,
            pace,
            may_remind: pace == Pace::Timed,
            was_late: false,
            open_prompt: None,
            used: Duration::ZERO,
            excused: Duration::ZERO,
            excused_ms_taken: 0,
        }
    }

    /// Takes what a referee has said about the time of the next reply. Call it before
    /// [`Self::start`].
    pub fn expect(&mut self, shape: &ReplyShape) {
        self.draws_on_startup |= shape.draws_on_startup;
        let mut extra = self.lag;
        if shape.draws_on_startup {
            extra += self.startup;
        }
        let within_ms = shape.within_ms.filter(|_| self.pace == Pace::Timed);
        self.within = within_ms.map(|ms| Duration::from_millis(ms) + extra);
    }

    pub fn start(&mut self, now: Instant) {
        self.open_prompt = Some(OpenPrompt {
            since: now,
            deadline: now + self.allowance(),
            last_look: now,
        });
    }

    /// When the runner should next attend to this clock: its deadline, or a reminder before that.
    pub fn alarm(&self) -> Option<Instant> {
        let deadline = self.deadline()?;
        Some(if self.may_remind {
            deadline.min(self.open_prompt?.since + OVERDUE)
        } else {
            deadline
        })
    }

    /// Whether the alarm that is due is the reminder, and not the deadline. This is true at most
    /// once.
    pub fn take_reminder(&mut self) -> bool {
        let is_reminder = self.alarm() != self.deadline();
        self.may_remind = false;
        is_reminder
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.open_prompt
            .filter(|_| self.pace != Pace::Untimed)
            .map(|open_prompt| open_prompt.deadline)
    }

    /// How long the open prompt may take.
    pub fn allowance(&self) -> Duration {
        let whole = self.free_time() + self.bank;
        self.within.map_or(whole, |within| within.min(whole))
    }

    /// Whether the open reply becomes merely late, before the bank is empty.
    pub fn has_harmless_deadline(&self) -> bool {
        self.within == Some(self.allowance())
    }

    fn free_time(&self) -> Duration {
        if self.draws_on_startup {
            self.delay + self.startup
        } else {
            self.delay
        }
    }

    /// `total` is all the time that has been excused in this match. Any increase since the last
    /// call is not charged to the open prompt.
    pub fn excuse(&mut self, total: Duration, now: Instant) {
        if total > self.excused {
            let allowance = self.allowance();
            if let Some(open_prompt) = &mut self.open_prompt {
                open_prompt.since = now.min(open_prompt.since + (total - self.excused));
                open_prompt.deadline = open_prompt.since + allowance;
            }
            self.excused = total;
        }
    }

    /// How many ms have been excused since the last call.
    pub fn take_excused_ms(&mut self) -> u64 {
        let total = self.excused.as_millis() as u64;
        let new = total - self.excused_ms_taken;
        self.excused_ms_taken = total;
        new
    }

    pub fn saw_no_reply(&mut self, now: Instant) {
        let in_time = self.deadline().is_some_and(|deadline| now < deadline);
        if in_time && let Some(open_prompt) = &mut self.open_prompt {
            open_prompt.last_look = now;
        }
    }

    /// Call it when the operating system itself has been asked, and had no reply. Unless time is
    /// excused, no stall of the server can then make the reply count as in time.
    pub fn saw_overdue(&mut self, now: Instant) {
        if let Some(open_prompt) = &mut self.open_prompt {
            open_prompt.last_look = now;
        }
    }

    /// Stops the clock at a reply, and says by how many whole ms the bank fell. `None` means that
    /// the reply is too late: one that is just past the deadline is accepted only once in a match.
    pub fn answered(&mut self, now: Instant) -> Option<u64> {
        let (Some(deadline), Some(open_prompt)) = (self.deadline(), self.open_prompt) else {
            return Some(self.stop(now));
        };
        let arrival = if now > deadline + STALL {
            open_prompt.last_look
        } else {
            now
        };
        if arrival > deadline
            && (std::mem::replace(&mut self.was_late, true) || arrival > deadline + STALL)
        {
            return None;
        }
        Some(self.stop(arrival))
    }

    /// As [`Self::stop`] at the deadline, for a reply that the match goes on without. A bot that is
    /// still starting keeps the rest of its time for that.
    pub fn give_up_waiting(&mut self, now: Instant) -> u64 {
        let is_starting = self.draws_on_startup;
        let charged_ms = self.stop(self.deadline().unwrap_or(now));
        self.draws_on_startup = is_starting;
        charged_ms
    }

    /// Stops the clock if it is running, and says by how many whole ms the bank fell before the
    /// increment was added.
    pub fn stop(&mut self, now: Instant) -> u64 {
        let Some(open_prompt) = self.open_prompt.take() else {
            return 0;
        };
        let taken = now.saturating_duration_since(open_prompt.since);
        let before = self.bank.as_millis();
        self.used += taken;
        self.may_remind = false;
        if self.pace != Pace::Untimed {
            self.bank = self
                .bank
                .saturating_sub(taken.saturating_sub(self.free_time()));
        }
        if std::mem::take(&mut self.draws_on_startup) {
            self.startup = self
                .startup
                .saturating_sub(taken.saturating_sub(self.delay));
        }
        let charged_ms = (before - self.bank.as_millis()) as u64;
        self.bank += self.increment;
        charged_ms
    }

    /// All the time that replies took, free or not.
    pub fn used(&self) -> Duration {
        self.used
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONTROL: TimeControl = TimeControl {
        startup_ms: 300,
        ..TimeControl::new(1000, 50)
    };

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn only_time_past_the_delay_and_the_startup_is_charged() {
        let mut clock = Clock::new(CONTROL, Pace::Timed);
        let now = Instant::now();
        let charges = [360, 50, 360].map(|taken| {
            clock.start(now);
            clock.answered(now + ms(taken))
        });
        assert_eq!(charges, [10, 0, 310].map(Some));
        clock.start(now);
        assert_eq!(clock.deadline(), Some(now + ms(50 + 680)));
    }

    fn shape(within_ms: Option<u64>, draws_on_startup: bool) -> ReplyShape {
        ReplyShape {
            extent: crate::games::Extent::Lines(1),
            keeps_last_only: false,
            counts_blank_lines: false,
            line_bytes: 9,
            within_ms,
            draws_on_startup,
        }
    }

    #[test]
    fn a_handshake_shares_one_startup_and_each_reply_earns_the_increment() {
        let control = TimeControl {
            increment_ms: 7,
            ..CONTROL
        };
        let mut clock = Clock::new(control, Pace::Timed);
        let now = Instant::now();
        let charges = [false, false, true, true].map(|draws_on_startup| {
            clock.expect(&shape(None, draws_on_startup));
            clock.start(now);
            clock.answered(now + ms(250))
        });
        assert_eq!(charges, [0, 200, 100, 200].map(Some));
        assert_eq!(clock.allowance(), ms(50 + 500 + 4 * 7));
    }

    #[test]
    fn a_reply_is_only_late_unless_the_bank_runs_out_first() {
        let deadline = |pace, within_ms, draws_on_startup| {
            let mut clock = Clock::new(CONTROL.with_lag(5), pace);
            clock.expect(&shape(Some(within_ms), draws_on_startup));
            clock.has_harmless_deadline().then(|| clock.allowance())
        };
        assert_eq!(deadline(Pace::Timed, 100, false), Some(ms(105)));
        assert_eq!(deadline(Pace::Timed, 100, true), Some(ms(405)));
        assert_eq!(deadline(Pace::Timed, 1350, false), Some(ms(1355)));
        assert_eq!(deadline(Pace::Timed, 1351, false), None);
        assert_eq!(deadline(Pace::ByHand, 100, false), None);
    }

    #[test]
    fn late_replies_cost_a_bot_that_is_starting_only_its_time_for_that() {
        let mut clock = Clock::new(CONTROL, Pace::Timed);
        let now = Instant::now();
        let charges = [(); 3].map(|()| {
            clock.expect(&shape(Some(170), false));
            clock.start(now);
            clock.give_up_waiting(now + ms(900))
        });
        assert_eq!(charges, [0, 0, 60]);
    }

    #[test]
    fn a_stalled_server_charges_only_what_it_saw() {
        let mut clock = Clock::new(CONTROL, Pace::Timed);
        let now = Instant::now();
        clock.start(now);
        clock.saw_no_reply(now + ms(400));
        clock.saw_no_reply(now + ms(9000));
        assert_eq!(clock.answered(now + ms(9001)), Some(50));
    }

    #[test]
    fn a_reply_that_was_seen_to_be_overdue_counts_only_if_enough_time_is_excused() {
        let now = Instant::now();
        let charges = [0, 100, 400].map(|excused| {
            let mut clock = Clock::new(CONTROL, Pace::Timed);
            clock.start(now);
            clock.saw_overdue(now + ms(1595));
            clock.excuse(ms(excused), now + ms(1600));
            clock.answered(now + ms(1600))
        });
        assert_eq!(charges, [None, None, Some(850)]);
    }

    #[test]
    fn an_empty_bank_allows_no_second_late_reply() {
        let mut clock = Clock::new(CONTROL, Pace::Timed);
        let now = Instant::now();
        let charges = [1351, 50, 51].map(|taken| {
            clock.start(now);
            clock.answered(now + ms(taken))
        });
        assert_eq!(charges, [Some(1000), Some(0), None]);
    }

    #[test]
    fn an_outage_is_overlooked_only_while_a_reply_is_due() {
        let mut clock = Clock::new(CONTROL, Pace::Timed);
        let now = Instant::now();
        clock.excuse(ms(2000), now);
        clock.start(now);
        clock.excuse(ms(12_000), now + ms(10_000));
        assert_eq!(clock.answered(now + ms(10_400)), Some(50));
    }

    #[test]
    fn people_may_think_and_house_bots_never_run_out() {
        let now = Instant::now();
        let deadlines = [Pace::ByHand, Pace::Untimed].map(|pace| {
            let mut clock = Clock::new(CONTROL, pace);
            clock.start(now);
            clock.deadline()
        });
        assert_eq!(deadlines, [Some(now + ms(601_300)), None]);
    }
}
