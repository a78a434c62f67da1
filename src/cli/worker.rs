//! `matchline worker`

use std::num::NonZeroU16;
use std::path::PathBuf;

use matchline_protocol::ServerOptions;

use crate::log::LogFormat;

const SERVER_HELP: &str =
    "The server, with its lobby or TLS port, which may be left out [default: localhost]";
const EXAMPLE: &str = "\
Example:
  MATCHLINE_WORKER_TOKEN=... matchline worker --server 10.0.0.1 --slots 8";

/// Run hosted bots for a server, with its token in MATCHLINE_WORKER_TOKEN
///
/// After the first Ctrl-C or SIGTERM it takes no more work, and finishes what it has. After a
/// second it stops at once, and the server plays its matches again.
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
#[command(mut_arg("server", |flag| flag.help(SERVER_HELP)))]
pub struct Args {
    #[command(flatten)]
    server: ServerOptions,
    /// How many bots run at once [default: one for each physical core that it may use]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroU16>,
    /// A path that bots may read, besides those in the server's config; may be repeated
    #[arg(long, value_name = "PATH")]
    expose: Vec<PathBuf>,
    /// How the log on stderr is written
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: LogFormat,
}

#[cfg(not(target_os = "linux"))]
pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("the sandbox needs Linux; run the worker there")
}

#[cfg(target_os = "linux")]
#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> anyhow::Result<()> {
    use matchline_bot_process::StopSignals;
    use matchline_protocol::Dialler;

    use crate::worker::{Machine, work_for};

    const CACHE_BYTES: u64 = 256 << 20;

    let token = std::env::var("MATCHLINE_WORKER_TOKEN").unwrap_or_default();
    let token = token.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    anyhow::ensure!(
        !token.is_empty() && token.chars().all(|c| c.is_ascii_alphanumeric()),
        "set MATCHLINE_WORKER_TOKEN to what `matchline worker-token` prints on the server"
    );
    let _flush_at_exit = crate::log::start(args.log_format);
    matchline_bot_process::raise_open_file_limit()?;
    let mut signals = StopSignals::new()?;
    let dialler = Dialler::new(&args.server, |notice| tracing::warn!("{notice}"))?;
    let machine = Machine::open(
        args.slots.map(|slots| slots.get().into()),
        &args.expose,
        CACHE_BYTES,
    )
    .await?;
    let signalled_twice = async {
        signals.next().await;
        tracing::info!("finishing the work in hand; signal again to stop at once");
        machine.leave();
        signals.next().await;
    };
    tokio::select! {
        worked = work_for(&dialler, token, &machine) => worked,
        () = signalled_twice => Err(super::exit::Interrupted.into()),
    }
}
