//! The organiser's channel to a running server.
//!
//! The server listens on a loopback port, and writes that port and a secret into its data folder. So whoever can read
//! the folder can give orders, and nobody else. A connection carries one JSON line each way.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::store::Folder;
use crate::tournament::Plan;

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
    Create(Plan),
    Tournament(Name, TournamentOrder),
    Player(Name, PlayerOrder),
    Registration { open: bool },
}

#[derive(Serialize, Deserialize)]
pub enum TournamentOrder {
    Start,
    Pause,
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

pub fn send(folder: &Path, order: Order) -> anyhow::Result<String> {
    let shown = folder.display();
    match Folder::is_claimed(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            bail!("only someone who can read {shown} may administer; run this as the server's user")
        }
        Err(_) | Ok(false) => {
            bail!("no server is running on {shown}; start `matchline serve`, or give its folder with --data")
        }
        Ok(true) => {}
    }
    let exchange = || {
        let Key { address, secret } = serde_json::from_slice(&std::fs::read(folder.join(KEY_FILE))?)?;
        let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all((serde_json::to_string(&Signed { secret, order })? + "\n").as_bytes())?;
        BufReader::new(stream).read_line(&mut reply)?;
        anyhow::Ok(serde_json::from_str::<Reply>(&reply)?)
    };
    exchange()
        .with_context(|| format!("the server on {shown} did not answer; it may be starting or stopping"))?
        .map_err(|why| anyhow!(why))
}
