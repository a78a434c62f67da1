//! Ratios of two things that are measured by turns.

use anyhow::Result;

/// Each figure is the median of this many runs, with the things compared taking turns.
pub const RUNS: usize = 5;

/// Prints the two medians, their ratio, and the range of the ratios of single runs.
pub async fn compare(
    title: &str,
    first: impl AsyncFn() -> Result<f64>,
    second: impl AsyncFn() -> Result<f64>,
) -> Result<()> {
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    let mut least = f64::MAX;
    let mut most = 0.0_f64;
    for _ in 0..RUNS {
        let first = first().await?;
        let second = second().await?;
        least = least.min(first / second);
        most = most.max(first / second);
        firsts.push(first);
        seconds.push(second);
    }
    let first = median(firsts);
    let second = median(seconds);
    let ratio = first / second;
    println!("{title}: {first:.1}, {second:.1}; ratio {ratio:.2} ({least:.2} to {most:.2})");
    Ok(())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
