//! Ratios of two things that are measured by turns.

use anyhow::Result;

/// Each figure is the median of this many runs, with the things compared taking turns.
pub const RUNS: usize = 5;

pub async fn compare(
    title: &str,
    first: impl AsyncFn() -> Result<f64>,
    second: impl AsyncFn() -> Result<f64>,
) -> Result<()> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        runs.push([first().await?, second().await?]);
    }
    let [first, second] = [0, 1].map(|side| median(runs.iter().map(|run| run[side]).collect()));
    let ratios = || runs.iter().map(|[first, second]| first / second);
    let least = ratios().fold(f64::MAX, f64::min);
    let most = ratios().fold(0.0, f64::max);
    println!(
        "{title}: {first:.1}, {second:.1}; ratio {:.2} ({least:.2} to {most:.2})",
        first / second
    );
    Ok(())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
