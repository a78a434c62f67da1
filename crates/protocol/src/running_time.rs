//! Timers that count only the time in which this process runs, so that a freeze uses up nobody's
//! limit.

use std::time::Duration;

use tokio::time::Instant;

/// A wait is made of short sleeps, so that a freeze shows as one that ends late.
const LONGEST_STEP: Duration = Duration::from_millis(100);
/// If a sleep ends later than this, the process is taken to have been frozen.
const MOST_LATENESS: Duration = Duration::from_millis(100);

#[derive(Debug, PartialEq)]
pub struct TimedOut;

pub async fn sleep(duration: Duration) {
    let mut left = duration;
    loop {
        let step = left.min(LONGEST_STEP);
        let began = Instant::now();
        tokio::time::sleep(step).await;
        let slept = began.elapsed();
        // A freeze does not count, and at least one more step follows it, so that the awaited event
        // gets a chance to be noticed.
        if slept > step + MOST_LATENESS {
            left = left.saturating_sub(step).max(LONGEST_STEP);
        } else if slept < left {
            left -= slept;
        } else {
            return;
        }
    }
}

pub async fn timeout<F: Future>(duration: Duration, future: F) -> Result<F::Output, TimedOut> {
    tokio::select! {
        biased;
        output = future => Ok(output),
        () = sleep(duration) => Err(TimedOut),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_freeze_is_not_counted() {
        let began = Instant::now();
        let sleeper = tokio::spawn(sleep(Duration::from_secs(5)));
        tokio::time::sleep(Duration::from_millis(1050)).await;
        tokio::time::advance(Duration::from_secs(60)).await;
        sleeper.await.unwrap();
        assert_eq!(began.elapsed().as_millis(), 60_000 + 4950);
    }

    #[tokio::test(start_paused = true)]
    async fn without_a_freeze_the_limit_is_exact() {
        let began = Instant::now();
        assert_eq!(
            timeout(Duration::from_millis(1234), std::future::pending::<()>()).await,
            Err(TimedOut)
        );
        assert_eq!(began.elapsed().as_millis(), 1234);
    }
}
