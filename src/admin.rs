//! The organiser's channel to a running server.
//!
//! The server listens on a loopback port, and writes that port and a secret into its data folder.
//! So whoever can read the folder can give orders, and nobody else. A connection carries one JSON
//! line each way.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use matchline_protocol::{Control, Name};
use serde::{Deserialize, Serialize};

use crate::hosting::Version;
use crate::store::Folder;
use crate::tournament::{Plan, PlanChanges};

pub const KEY_FILE: &str = "control";
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct Key {
    pub address: SocketAddr,
    pub secret: String,
}

#[derive(Serialize, Deserialize)]
pub struct Signed {
    pub secret: String,
    pub order: Order,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Create {
        plan: Plan,
        entrants: Vec<Name>,
    },
    Tournament(Name, TournamentOrder),
    Player(Name, PlayerOrder),
    Registration {
        open: bool,
    },
    /// So many bytes follow the line: a JSON array of [`Student`]s. Its reply has a token for each
    /// new one, as JSON.
    Import {
        bytes: u64,
    },
    StartSeason,
    /// Its reply is the most bytes in an upload, packed and unpacked, as a JSON array.
    SizeLimits,
    /// The archive follows the line. Its reply is a [`Verdict`], as JSON.
    Submit {
        game: String,
        name: Name,
        bytes: u64,
        is_baseline: bool,
    },
    SetHostedBot {
        game: String,
        name: Name,
        is_disabled: bool,
    },
    WorkerToken {
        revokes_others: bool,
    },
}

/// One row of a class list.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Student {
    pub name: Name,
    /// Absent if the list has no such column.
    pub display_name: Option<String>,
}

/// What became of a version, with the log of its build and its trial.
#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub version: Version,
    pub log: String,
}

impl Verdict {
    pub fn line(&self) -> Control {
        let Version {
            number,
            sha256,
            status,
            ..
        } = &self.version;
        Control::new("ok")
            .with("version", number)
            .with("sha256", sha256)
            .with("status", status.word())
    }
}

#[derive(Serialize, Deserialize)]
pub enum TournamentOrder {
    Edit(PlanChanges),
    Enter(Vec<Name>),
    EnterEveryone,
    Start,
    Next,
    Pause,
    Cancel,
    Status,
    Withdraw(Name),
    Reinstate(Name),
    Void(u64),
}

#[derive(Serialize, Deserialize)]
pub enum PlayerOrder {
    Token,
    Kick,
    Ban,
    Unban,
}

/// What to print, or what went wrong.
pub type Reply = Result<String, String>;

/// `body` is empty, except for [`Order::Submit`] and [`Order::Import`].
pub fn send(folder: &Path, order: Order, body: &[u8]) -> anyhow::Result<String> {
    let shown = folder.display();
    match Folder::is_claimed(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            bail!("only someone who can read {shown} may administer; run this as the server's user")
        }
        Err(_) | Ok(false) => {
            bail!(
                "no server is running on {shown}; start `matchline serve`, or give its folder \
                 with --data"
            )
        }
        Ok(true) => {}
    }
    let exchange = || {
        let Key { address, secret } =
            serde_json::from_slice(&std::fs::read(folder.join(KEY_FILE))?)?;
        let mut stream = TcpStream::connect(address)?;
        // A build may have to wait for a worker.
        stream.set_read_timeout(body.is_empty().then_some(PATIENCE))?;
        stream.write_all((serde_json::to_string(&Signed { secret, order })? + "\n").as_bytes())?;
        stream.write_all(body)?;
        let mut reply = String::new();
        BufReader::new(stream).read_line(&mut reply)?;
        anyhow::Ok(serde_json::from_str::<Reply>(&reply)?)
    };
    exchange()
        .with_context(|| {
            format!("the server on {shown} did not answer; it may be starting or stopping")
        })?
        .map_err(|why| anyhow!(why))
}
