//! Works out how long a bot has waited while its core ran other programs, from what the scheduler
//! counts for each of its threads.
//!
//! A thread also waits while the bot's other threads run. That time is taken off, and where it
//! cannot be known nothing is counted, so that a bot earns nothing by crowding itself.

use std::collections::HashMap;

/// One part in this many of all time is charged, so that a bot that never answers does run out of
/// time on a core that is always busy.
const LEAST_SHARE_CHARGED: i64 = 20;
/// A wait is counted only when it ends, so unused time is kept for a while. The limit keeps a
/// thread of low priority from saving up the time of one turn for another.
const MOST_NS_KEPT: i64 = 100_000_000;

/// All the threads of a sandbox at one moment. Times are in ns.
#[derive(Clone, Default)]
pub struct Sample {
    pub time: i64,
    /// The latest id that any thread has been given.
    pub last_id: u32,
    pub threads: HashMap<u32, ThreadTimes>,
}

#[derive(Clone, Copy, Default)]
pub struct ThreadTimes {
    pub ran: i64,
    /// For how long it was ready to run and did not, in the waits that have ended.
    pub waited: i64,
    pub is_runnable: bool,
}

#[derive(Default)]
pub struct Crowding {
    earlier: Sample,
    /// For each runnable thread, the time that is accounted for within the wait that it is in.
    debts: HashMap<u32, i64>,
    /// Time that the bot did not use, and that has not been counted.
    unused: i64,
    total: i64,
}

impl Crowding {
    /// Returns the ns that the bot has lost to other programs, in all the samples so far.
    pub fn add(&mut self, sample: Sample) -> i64 {
        let elapsed = sample.time - self.earlier.time;
        let before = |id| self.earlier.threads.get(id).copied().unwrap_or_default();
        let used = if self.sees_every_thread(&sample) {
            sample
                .threads
                .iter()
                .map(|(id, times)| times.ran - before(id).ran)
                .sum()
        } else {
            elapsed
        };
        let mut balances = HashMap::new();
        for (id, times) in &sample.threads {
            let used_by_siblings = used - (times.ran - before(id).ran);
            let debt = self.debts.get(id).copied().unwrap_or(0);
            balances.insert(
                *id,
                times.waited - before(id).waited - used_by_siblings - debt,
            );
        }

        self.unused += elapsed - used.max(elapsed / LEAST_SHARE_CHARGED);
        let longest_wait = balances.values().copied().max().unwrap_or(0);
        let lost = longest_wait.min(self.unused).max(0);
        self.total += lost;

        balances.retain(|id, _| sample.threads[id].is_runnable);
        self.debts = balances
            .into_iter()
            .map(|(id, balance)| (id, (lost - balance).max(0)))
            .collect();
        let most_kept = if self.debts.is_empty() {
            0
        } else {
            MOST_NS_KEPT
        };
        self.unused = (self.unused - lost).min(most_kept);
        self.earlier = sample;
        self.total
    }

    /// A thread that has ended since the last sample took the count of its time with it.
    fn sees_every_thread(&self, sample: &Sample) -> bool {
        let mut new_ids = self.earlier.last_id + 1..=sample.last_id;
        let has_gone_on = |(id, earlier): (&u32, &ThreadTimes)| {
            sample
                .threads
                .get(id)
                .is_some_and(|now| now.ran >= earlier.ran)
        };
        self.earlier.last_id <= sample.last_id
            && new_ids.all(|id| sample.threads.contains_key(&id))
            && self.earlier.threads.iter().all(has_gone_on)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: i64 = 1_000_000;

    #[derive(Clone, Copy, PartialEq)]
    enum Turn {
        Thread(u32),
        /// A process of the bot's that starts and ends between two samples.
        Fleeting,
        Stranger,
        Idle,
    }
    use Turn::*;

    /// The ms that are counted when the core repeats these turns of 4 ms, 100 times. A thread is
    /// runnable if it has a turn before the core is next idle.
    fn counted_ms(turns: &[Turn]) -> i64 {
        let mut crowding = Crowding::default();
        let mut sample = Sample::default();
        let mut waiting = HashMap::new();
        for turn in turns {
            if let Thread(id) = *turn {
                waiting.insert(id, 0);
                sample.threads.insert(id, ThreadTimes::default());
                sample.last_id = id;
            }
        }
        for (count, turn) in (1..).zip(turns.repeat(100)) {
            sample.time += 4 * MS;
            sample.last_id += u32::from(matches!(turn, Fleeting));
            for (id, wait) in &mut waiting {
                let times = sample.threads.get_mut(id).unwrap();
                let is_runnable_at = |count: usize| {
                    let coming = turns.iter().cycle().skip(count);
                    coming
                        .take_while(|turn| **turn != Idle)
                        .any(|turn| *turn == Thread(*id))
                };
                times.is_runnable = is_runnable_at(count);
                if turn == Thread(*id) {
                    times.ran += 4 * MS;
                    times.waited += std::mem::take(wait);
                } else if is_runnable_at(count - 1) {
                    *wait += 4 * MS;
                }
            }
            if count % 5 == 0 {
                crowding.add(sample.clone());
            }
        }
        crowding.total / MS
    }

    #[test]
    fn the_time_that_strangers_take_is_counted_once_however_many_threads_wait() {
        for (turns, taken) in [
            (&[Stranger, Thread(1)][..], 400),
            (&[Stranger, Stranger, Stranger, Thread(1)], 1200),
            (
                &[
                    Stranger,
                    Thread(1),
                    Thread(2),
                    Stranger,
                    Thread(3),
                    Thread(4),
                ],
                800,
            ),
        ] {
            let counted = counted_ms(turns);
            assert!(
                (taken - 20..=taken).contains(&counted),
                "{counted} of {taken}"
            );
        }
    }

    #[test]
    fn a_bot_earns_nothing_with_threads_or_fleeting_processes_of_its_own() {
        let spinners: Vec<_> = (1..=17).map(Thread).collect();
        assert_eq!(counted_ms(&spinners), 0);
        assert_eq!(counted_ms(&[&[Idle; 20][..], &spinners].concat()), 0);
        assert_eq!(counted_ms(&[Fleeting, Thread(1)]), 0);
        assert_eq!(
            counted_ms(&[Idle, Idle, Fleeting, Fleeting, Fleeting, Thread(1)]),
            0
        );
    }
}
