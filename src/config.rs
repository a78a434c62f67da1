//! What an organiser can change about a server.

use std::net::{IpAddr, Ipv4Addr};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use matchline_protocol::MAX_LINE;

pub struct Config {
    pub data: PathBuf,
    pub listen: Listen,
    pub house: House,
    pub limits: Limits,
}

pub struct Listen {
    pub bind: IpAddr,
    /// The lobby's port, from which the others follow.
    pub port: u16,
}

pub struct House {
    /// How long a player waits in a public queue before house bots fill it.
    pub after: Patience,
    /// How many house bots may search at once.
    pub threads: NonZeroUsize,
}

/// `docs/running.md` says what each is for.
pub struct Limits {
    pub line_bytes: usize,
    pub lines_ahead: usize,
    pub ignored_bytes: u64,
    pub unread_bytes: usize,
    pub commands_per_second: NonZeroU32,
    pub connections: usize,
    pub connections_per_address: usize,
    pub exempt_loopback: bool,
    pub rooms: usize,
    pub house_matches: usize,
    pub house_matches_per_address: usize,
    pub idle: Duration,
}

/// A wait that may be endless.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patience(pub Option<Duration>);

impl Default for Config {
    fn default() -> Self {
        Self {
            data: "matchline-data".into(),
            listen: Listen::default(),
            house: House::default(),
            limits: Limits::default(),
        }
    }
}

impl Default for Listen {
    fn default() -> Self {
        Self { bind: Ipv4Addr::LOCALHOST.into(), port: 7400 }
    }
}

impl Default for House {
    fn default() -> Self {
        let half_the_cores =
            std::thread::available_parallelism().ok().and_then(|cores| NonZeroUsize::new(cores.get() / 2));
        Self { after: Patience(Some(Duration::from_secs(30))), threads: half_the_cores.unwrap_or(NonZeroUsize::MIN) }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            line_bytes: MAX_LINE,
            lines_ahead: 16_384,
            ignored_bytes: 16 << 20,
            unread_bytes: 1 << 20,
            commands_per_second: const { NonZeroU32::new(50).unwrap() },
            connections: 16_384,
            connections_per_address: 256,
            exempt_loopback: true,
            rooms: 8192,
            house_matches: 256,
            house_matches_per_address: 16,
            idle: Duration::from_secs(600),
        }
    }
}

impl FromStr for Patience {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "never" => Ok(Self(None)),
            text => humantime::parse_duration(text)
                .map(|duration| Self(Some(duration)))
                .map_err(|_| "give a time with its unit, such as 500ms, 30s or 10m, or the word never"),
        }
    }
}
