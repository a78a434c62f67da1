//! The time by which players are judged. It stands still while this process does not run, so that
//! nobody pays for a server that was stopped, swapped out or migrated.
//!
//! Each beat of a heartbeat lets uptime advance a little further. If a beat is late, uptime stops
//! until it comes.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use tokio::time::Sleep;

const HEARTBEAT: Duration = Duration::from_millis(10);
/// How far uptime may run past the latest beat. This is the most that a player is charged for a
/// stall.
const MOST_PAST_BEAT: Duration = Duration::from_millis(25);
/// A stall that is long enough to make clients doubt their connections.
const LONG_STALL: Duration = Duration::from_secs(2);

/// A clock whose instants are comparable only with each other.
#[derive(Clone)]
pub struct Uptime {
    state: Arc<UptimeState>,
}

/// The numbers are in nanoseconds. They are written in the order of the fields, and read in the
/// opposite order, before the real time. So no reader sees uptime jump, even across a stall.
struct UptimeState {
    origin: Instant,
    /// The uptime at which the latest long stall came, or zero.
    long_stall: AtomicU64,
    /// All the real time that has not counted.
    stalled: AtomicU64,
    /// The uptime that cannot be passed before the next beat.
    ceiling: AtomicU64,
}

struct UptimeSample {
    uptime: Duration,
    /// How long the stall has lasted that no beat has yet accounted for.
    stalling: Duration,
}

impl UptimeState {
    fn new() -> Arc<Self> {
        let origin = tokio::time::Instant::now().into_std();
        Arc::new(Self {
            origin,
            long_stall: 0.into(),
            stalled: 0.into(),
            ceiling: nanoseconds(MOST_PAST_BEAT).into(),
        })
    }

    fn read(&self) -> UptimeSample {
        let ceiling = Duration::from_nanos(self.ceiling.load(SeqCst));
        let stalled = Duration::from_nanos(self.stalled.load(SeqCst));
        let elapsed = tokio::time::Instant::now().into_std() - self.origin;
        let uncapped = elapsed.saturating_sub(stalled);
        UptimeSample {
            uptime: uncapped.min(ceiling),
            stalling: uncapped.saturating_sub(ceiling),
        }
    }

    fn beat(&self) {
        let UptimeSample { uptime, stalling } = self.read();
        if stalling >= LONG_STALL {
            self.long_stall.store(nanoseconds(uptime), SeqCst);
            tracing::warn!(
                ms = stalling.as_millis(),
                "this process did not run for a while; nobody is charged for it"
            );
        }
        self.stalled.fetch_add(nanoseconds(stalling), SeqCst);
        self.ceiling
            .store(nanoseconds(uptime + MOST_PAST_BEAT), SeqCst);
    }
}

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}

impl Uptime {
    /// The heartbeat has a thread of its own, so that a busy runtime does not slow the pings down.
    pub fn start() -> std::io::Result<Self> {
        let state = UptimeState::new();
        let beating = Arc::downgrade(&state);
        let keep_beating = move || {
            while let Some(state) = beating.upgrade() {
                state.beat();
                std::thread::sleep(HEARTBEAT);
            }
        };
        std::thread::Builder::new()
            .name("heartbeat".into())
            .spawn(keep_beating)?;
        Ok(Self { state })
    }

    /// For a runtime whose time is paused. There, `sleep` lets time pass and `advance` is a stall.
    #[cfg(test)]
    pub fn in_virtual_time() -> Self {
        let state = UptimeState::new();
        let beating = state.clone();
        tokio::spawn(async move {
            loop {
                beating.beat();
                tokio::time::sleep(HEARTBEAT).await;
            }
        });
        Self { state }
    }

    /// The same as [`UptimeState::read`] gives, without the costly difference of two instants.
    pub fn now(&self) -> Instant {
        let ceiling = Duration::from_nanos(self.state.ceiling.load(SeqCst));
        let stalled = Duration::from_nanos(self.state.stalled.load(SeqCst));
        let uncapped = tokio::time::Instant::now().into_std() - stalled;
        uncapped.min(self.state.origin + ceiling)
    }

    /// All the real time that has not counted, with that of a stall that is just ending.
    pub fn stalled(&self) -> Duration {
        let uptime = self.state.read().uptime;
        (tokio::time::Instant::now().into_std() - self.state.origin).saturating_sub(uptime)
    }

    /// When the latest stall came that was long enough to make clients doubt their connections.
    pub fn latest_long_stall(&self) -> Option<Instant> {
        let sample = self.state.read();
        let recorded = Duration::from_nanos(self.state.long_stall.load(SeqCst));
        let uptime = if sample.stalling >= LONG_STALL {
            sample.uptime
        } else {
            recorded
        };
        (!uptime.is_zero()).then(|| self.state.origin + uptime)
    }

    /// `None` if the work takes longer than `limit`.
    pub async fn timeout<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let deadline = self.now() + limit;
        let mut alarm = Alarm::new();
        tokio::select! {
            biased;
            done = work => Some(done),
            () = std::future::poll_fn(|cx| alarm.poll(cx, deadline, self.now())) => None,
        }
    }
}

/// Wakes a task at a moment of [`Uptime`].
pub struct Alarm {
    sleep: Pin<Box<Sleep>>,
    set_for: Option<Instant>,
    /// The task that the timer is known to wake.
    waker: Option<Waker>,
}

impl Alarm {
    pub fn new() -> Self {
        Self {
            sleep: Box::pin(tokio::time::sleep(Duration::MAX)),
            set_for: None,
            waker: None,
        }
    }

    /// Ready from `deadline` on. Deadlines mostly move later, so the timer is left to fire early
    /// rather than reset each time.
    pub fn poll(&mut self, cx: &mut Context<'_>, deadline: Instant, now: Instant) -> Poll<()> {
        if now >= deadline {
            return Poll::Ready(());
        }
        if self.sleep.is_elapsed() || self.set_for.is_none_or(|set_for| deadline < set_for) {
            let real_deadline = tokio::time::Instant::now() + (deadline - now);
            self.sleep.as_mut().reset(real_deadline);
            self.set_for = Some(deadline);
        } else if let Some(waker) = &self.waker
            && waker.will_wake(cx.waker())
        {
            return Poll::Pending;
        }
        // Tokio does not register a task with the timer once the task's cooperative budget is
        // spent.
        self.waker = tokio::task::coop::has_budget_remaining().then(|| cx.waker().clone());
        if self.sleep.as_mut().poll(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{advance, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn it_keeps_real_time_but_for_stalls() {
        let uptime = Uptime::in_virtual_time();
        let start = uptime.now();
        sleep(Duration::from_secs(5)).await;
        assert_eq!(uptime.now() - start, Duration::from_secs(5));
        assert_eq!(uptime.latest_long_stall(), None);

        advance(Duration::from_secs(30)).await;
        let stall = uptime.latest_long_stall().unwrap();
        assert!(stall - start <= Duration::from_secs(5) + MOST_PAST_BEAT);
        sleep(Duration::from_secs(1)).await;
        assert_eq!(uptime.now() - stall, Duration::from_secs(1));
        assert_eq!(uptime.latest_long_stall(), Some(stall));
    }

    #[tokio::test(start_paused = true)]
    async fn an_alarm_that_is_set_at_the_end_of_a_tasks_turn_still_rings() {
        let uptime = Uptime::in_virtual_time();
        let deadline = uptime.now() + Duration::from_secs(1);
        let waiting = tokio::spawn(async move {
            while tokio::task::coop::has_budget_remaining() {
                tokio::task::coop::consume_budget().await;
            }
            let mut alarm = Alarm::new();
            std::future::poll_fn(|cx| alarm.poll(cx, deadline, uptime.now())).await;
        });
        tokio::time::timeout(Duration::from_secs(2), waiting)
            .await
            .unwrap()
            .unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn a_timeout_does_not_count_a_stall() {
        let uptime = Uptime::in_virtual_time();
        let work = |seconds| async move {
            advance(Duration::from_secs(60)).await;
            sleep(Duration::from_secs(seconds)).await;
        };
        assert_eq!(
            uptime.timeout(Duration::from_secs(2), work(1)).await,
            Some(())
        );
        assert_eq!(uptime.timeout(Duration::from_secs(2), work(3)).await, None);
    }
}
