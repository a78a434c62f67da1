//! How much time the seats of a match get.

pub const DAY_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Copy, Debug, Default)]
pub struct TimeControl {
    /// Each seat's bank of time for the whole match.
    pub time_ms: u64,
    /// The part of each reply's time that is not taken from the bank.
    pub delay_ms: u64,
    /// Extra free time for the first reply, to cover the start of a program.
    pub startup_ms: u64,
    /// What is added to the bank after each reply.
    pub increment_ms: u64,
    /// What the network needs of each reply's time. `delay_ms` includes it.
    pub lag_ms: u64,
}

impl TimeControl {
    pub const fn new(time_ms: u64, delay_ms: u64) -> Self {
        Self {
            time_ms,
            delay_ms,
            startup_ms: 5000,
            increment_ms: 0,
            lag_ms: 0,
        }
    }

    pub fn with_lag(self, lag_ms: u64) -> Self {
        Self {
            delay_ms: (self.delay_ms + lag_ms).min(DAY_MS),
            lag_ms,
            ..self
        }
    }
}
