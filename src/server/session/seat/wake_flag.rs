//! Tells a seat whether its match's task was woken for its sake. A match polls all its seats
//! whenever one has news, and asking a quiet connection costs more than judging a move.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

#[derive(Default)]
pub struct WakeFlag {
    /// Absent until it is first asked, and replaced if another task asks.
    shared: Option<Arc<Shared>>,
}

struct Shared {
    is_raised: AtomicBool,
    task: Waker,
}

impl Wake for Shared {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_raised.store(true, Ordering::Release);
        self.task.wake_by_ref();
    }
}

impl WakeFlag {
    /// Lowers the flag. If it was raised, the caller must poll its sources with the waker that this
    /// returns, until each is pending.
    pub fn take(&mut self, cx: &Context<'_>) -> Option<Waker> {
        match &self.shared {
            Some(shared) if shared.task.will_wake(cx.waker()) => {
                let was_raised = shared.is_raised.swap(false, Ordering::Acquire);
                was_raised.then(|| shared.clone().into())
            }
            _ => {
                let shared = self.shared.insert(Arc::new(Shared {
                    is_raised: false.into(),
                    task: cx.waker().clone(),
                }));
                Some(shared.clone().into())
            }
        }
    }

    /// Whether [`Self::take`] would give nothing.
    pub fn is_lowered(&self, cx: &Context<'_>) -> bool {
        self.shared.as_ref().is_some_and(|shared| {
            shared.task.will_wake(cx.waker()) && !shared.is_raised.load(Ordering::Relaxed)
        })
    }

    /// Makes the next [`Self::take`] succeed, and wakes nobody.
    pub fn raise(&self) {
        if let Some(shared) = &self.shared {
            shared.is_raised.store(true, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands for a task, which is woken when its own flag is raised.
    fn task() -> (Arc<Shared>, Waker) {
        let shared = Arc::new(Shared {
            is_raised: false.into(),
            task: Waker::noop().clone(),
        });
        (shared.clone(), shared.into())
    }

    #[test]
    fn sources_are_polled_at_first_after_a_wake_and_from_a_new_task() {
        let mut flag = WakeFlag::default();
        for (task, waker) in [task(), task()] {
            let cx = Context::from_waker(&waker);
            let for_sources = flag.take(&cx).unwrap();
            assert!(flag.take(&cx).is_none());
            assert!(!task.is_raised.load(Ordering::Relaxed));

            for_sources.wake();
            assert!(task.is_raised.load(Ordering::Relaxed));
            assert!(flag.take(&cx).is_some());
            assert!(flag.take(&cx).is_none());
        }
    }
}
