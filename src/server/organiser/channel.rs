//! How the command line reaches a running server.
//!
//! The server listens on a loopback port, and writes that port and a secret into its data folder.
//! So only users who can read the folder can give orders. A connection carries a [`Header`] line,
//! the order, and its archive if it has one. One line comes back.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use super::orders::Order;
use super::replies::Reply;
use crate::store::Folder;

pub const KEY_FILE: &str = "control";
const REPLY_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct KeyFile {
    pub address: SocketAddr,
    pub secret: String,
}

/// A short first line, so that the secret is checked before anything large is read.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub secret: String,
    pub order_bytes: usize,
    pub archive_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Done(Box<Reply>),
    /// The text gives the cause and the remedy.
    Failed(String),
}

/// `archive` is empty unless the order hands in a bot.
pub fn send(folder: &Path, order: &Order, archive: &[u8]) -> anyhow::Result<Reply> {
    let shown = folder.display();
    match Folder::is_claimed(folder) {
        Ok(true) => {}
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            bail!("only someone who can read {shown} may administer; run this as the server's user")
        }
        Err(_) | Ok(false) => bail!(
            "no server is running on {shown}; start `matchline serve`, or give its folder with \
             --data"
        ),
    }
    let response = exchange(folder, order, archive).with_context(|| {
        format!(
            "the server on {shown} did not answer; it may be starting or stopping, or be of \
             another release than this command"
        )
    })?;
    match response {
        Response::Done(reply) => Ok(*reply),
        Response::Failed(why) => Err(anyhow!(why)),
    }
}

fn exchange(folder: &Path, order: &Order, archive: &[u8]) -> anyhow::Result<Response> {
    let key_file = std::fs::read(folder.join(KEY_FILE))?;
    let KeyFile { address, secret } = serde_json::from_slice(&key_file)?;
    let json = serde_json::to_string(order)?;
    let header = serde_json::to_string(&Header {
        secret,
        order_bytes: json.len(),
        archive_bytes: archive.len(),
    })?;

    let mut stream = TcpStream::connect(address)?;
    // A build may have to wait for a worker, an erasure rewrites the database, and the tokens of a
    // class are told only once.
    if !matches!(
        order,
        Order::Submit { .. }
            | Order::Restore(_)
            | Order::AwaitVerdict(_)
            | Order::ImportClass { .. }
            | Order::ErasePlayers(_)
    ) {
        stream.set_read_timeout(Some(REPLY_TIME))?;
    }
    stream.write_all(format!("{header}\n{json}").as_bytes())?;
    stream.write_all(archive)?;
    let mut response = String::new();
    BufReader::new(stream).read_line(&mut response)?;
    ensure!(!response.is_empty(), "it closed the connection");
    Ok(serde_json::from_str(&response)?)
}
