//! `matchline serve`

use std::net::IpAddr;
use std::path::PathBuf;

use crate::config::{Config, DurationOrNever};
use crate::log::LogFormat;

/// Run the server
///
/// The first Ctrl-C or SIGTERM lets running matches finish. A second aborts them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline serve --bind 0.0.0.0 --house-after never")]
pub struct Args {
    /// The address to listen on; 0.0.0.0 opens the server to the network [default: 127.0.0.1]
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// The lobby's port, from which the others follow; 0 picks free ones [default: 7400]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Where the server keeps its records [default: ./matchline-data]
    #[arg(long, value_name = "DIR", env = "MATCHLINE_DATA")]
    data: Option<PathBuf>,
    /// A TOML file of settings, which these flags override
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Also serve the game in this folder; may be repeated
    #[arg(long = "game", value_name = "DIR")]
    game_folders: Vec<PathBuf>,
    /// Host bots that are handed in, N at once on this machine; with 0, only workers run them
    #[arg(long, value_name = "N")]
    slots: Option<u16>,
    /// Let only registered names play
    #[arg(long)]
    no_guests: bool,
    /// No guests, no registration, and nothing on the site or at the prompt before sign-in
    #[arg(long)]
    private: bool,
    /// How the log on stderr is written [default: text]
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// How long a player waits in a public queue before house bots fill it, or `never` [default:
    /// 30s]
    #[arg(long, value_name = "TIME")]
    house_after: Option<DurationOrNever>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut config = Config::load(args.config.as_deref(), &args.game_folders)?;
    config.listen.bind = args.bind.unwrap_or(config.listen.bind);
    config.listen.port = args.port.unwrap_or(config.listen.port);
    config.data = args.data.or(config.data);
    config.hosting.slots = args.slots.or(config.hosting.slots);
    if args.no_guests {
        config.accounts.guests = false;
    }
    config.accounts.private |= args.private;
    config.house.after = args.house_after.unwrap_or(config.house.after);

    let format = args.log_format.unwrap_or(config.log.format);
    let _flush_at_exit = crate::log::start(format);
    if let Err(error) = matchline_bot_process::raise_open_file_limit() {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let runtime = tokio::runtime::Runtime::new()?;
    match runtime.block_on(crate::server::serve(config, crate::web::serve)) {
        Err(error) if matches!(format, LogFormat::Json) => {
            tracing::error!("{error:#}");
            Err(super::exit::Reported.into())
        }
        result => result,
    }
}
