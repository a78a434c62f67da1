//! Fetches the steps of a referee that is a program, and acts on the replies that it rejects.

use std::task::{Context, Poll};
use std::time::Instant;

use super::Runner;
use crate::games::{Fault, Rejection};
use crate::runner::{EntryKind, Notice, RefereeError};

/// Bounds the steps of a referee's program in one match.
const MOST_STEP_BYTES: usize = 64 << 20;
/// How many replies a person may try for one prompt. Each costs a step and restarts the clock, so
/// they need a limit.
const MOST_TRIES: usize = 20;

impl Runner<'_> {
    /// Carries a request to the referee's program, and its step back. Says whether anything
    /// happened.
    pub(super) fn consult_referee(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let Some(referee) = &mut self.referee else {
            return false;
        };
        if let Some(request) = self.table.take_request() {
            referee.request(&request);
        }
        let step = referee.poll_step(cx, now);
        let is_queued = referee.lacks_permit();
        self.note_queue(is_queued);
        let Poll::Ready(step) = step else {
            return false;
        };
        match step.and_then(|step| self.take_step(step)) {
            Ok(rejections) => {
                for rejection in rejections {
                    self.reject(rejection, now);
                }
            }
            Err(error) => self.referee_error = Some(error),
        }
        true
    }

    /// Tells the seats when their match begins to wait for a permit.
    pub(super) fn note_queue(&mut self, is_queued: bool) {
        let was_queued = std::mem::replace(&mut self.referee_is_queued, is_queued);
        if is_queued && !was_queued {
            let text = "the server runs all the referees that it may; this match waits for one, \
                        with no clock running";
            for seat in &mut self.seats {
                seat.notify(Notice::Warning {
                    kind: "waiting",
                    text,
                });
            }
        }
    }

    pub(super) fn take_step(&mut self, step: String) -> Result<Vec<Rejection>, RefereeError> {
        self.step_bytes += step.len();
        if self.step_bytes > MOST_STEP_BYTES {
            return Err(RefereeError {
                offence: "wrote more than 64 MiB in one match".into(),
                particulars: Some("send fewer or smaller frames".into()),
                step: None,
            });
        }
        match self.table.step(&step) {
            Ok(rejections) => {
                self.journal.add(0, 0, EntryKind::Step(&step));
                Ok(rejections)
            }
            Err(why) => Err(RefereeError::invalid_step(step, why)),
        }
    }

    fn reject(&mut self, rejection: Rejection, now: Instant) {
        let Rejection {
            seat: index,
            why,
            detail,
        } = rejection;
        let seat = &mut self.seats[index];
        seat.rejections += 1;
        if !seat.is_person() {
            self.forfeit(index, Fault::IllegalMove, detail, now);
        } else if seat.rejections < MOST_TRIES {
            seat.notify(Notice::TryAgain(&why));
            seat.start_clock(now);
        } else {
            let detail = format!("used up {MOST_TRIES} tries, and last {detail}");
            self.forfeit(index, Fault::IllegalMove, detail.into(), now);
        }
    }
}
