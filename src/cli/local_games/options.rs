//! The options that `play` and `pool` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use matchline_protocol::parse_positive_duration;

use crate::local::GameSeed;

// A doc comment here would become the help of both commands.
#[derive(clap::Args)]
pub struct SharedOptions {
    /// A setting, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Decides all that is random; a seed that a series printed gives that game again
    #[arg(long, value_name = "N")]
    pub seed: Option<GameSeed>,
    /// Fill up to this many seats with house bots
    #[arg(long, value_name = "N")]
    pub seats: Option<usize>,
    /// How many games to play at once, up to one for each core
    #[arg(long, short, value_name = "J", default_value = "1")]
    pub(super) jobs: NonZeroUsize,
    /// Print one JSON object for each game, and all else to stderr
    #[arg(long)]
    pub(super) json: bool,
    /// Write the log of each game to a file
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
    /// Write the game, or the first of a series, as one self-contained web page
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    /// Keep both directions and stderr: of the game, or of a series' lost and faulted games
    #[arg(long, value_name = "DIR")]
    pub(super) save: Option<PathBuf>,
    /// After a game, put the result in the file that MATCHLINE_MATCH names, end each bot's input,
    /// and give it this long to exit
    #[arg(long, value_name = "TIME", value_parser = parse_positive_duration)]
    pub(super) linger: Option<Duration>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_positive_duration)]
    pub(super) run_timeout: Duration,
}
