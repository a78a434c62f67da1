//! Times a sandbox, from its start to its end.

/// A sandbox's first process is the program that made the sandbox, so the benchmark must call this
/// before anything else. It does not return in such a process.
pub fn act_as_sandbox_if_started_so() {
    #[cfg(target_os = "linux")]
    if let Some(status) = crate::worker::sandbox::run_if_first_process() {
        std::process::exit(i32::from(status != std::process::ExitCode::SUCCESS));
    }
}

/// A hosted bot that exits at once, from its archive until nothing is left of its sandbox.
#[cfg(target_os = "linux")]
pub async fn sandbox_run(runs: u32) -> anyhow::Result<f64> {
    use std::time::Instant;

    use crate::worker::sandbox::{Bubblewrap, check_sandbox, claim_cores};

    let bubblewrap = Bubblewrap::new()?;
    let cores = claim_cores(Some(1))?;
    let start = Instant::now();
    for _ in 0..runs {
        check_sandbox(&bubblewrap, cores[0].number).await?;
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(runs))
}

#[cfg(not(target_os = "linux"))]
pub async fn sandbox_run(_runs: u32) -> anyhow::Result<f64> {
    anyhow::bail!("the sandbox needs Linux")
}
