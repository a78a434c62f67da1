//! The server's end of the organiser's channel.

use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::channel::{Header, KEY_FILE, KeyFile, Response};
use super::orders::Order;
use super::rights::Author;
use super::service::Organiser;
use crate::net::{Gate, Listener};
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::Folder;
use crate::upload::Format;
use crate::uptime::Uptime;

/// Any local user can connect, so those without the secret must cost little.
const MOST_CONNECTIONS: usize = 64;
const HEADER_BYTES: u64 = 1024;
const HEADER_TIME: Duration = Duration::from_secs(2);

pub fn listen(organiser: Organiser, folder: &Folder, uptime: Uptime) -> anyhow::Result<()> {
    let listener = Listener::bind(([127, 0, 0, 1], 0).into())?;
    let secret = fresh_token();
    let secret_hash = hash(&secret);
    let key = KeyFile {
        address: listener.address,
        secret,
    };
    folder.write_secret(KEY_FILE, &serde_json::to_vec(&key)?)?;
    let gate = Gate::new(
        "organisers' connections",
        MOST_CONNECTIONS,
        MOST_CONNECTIONS,
        true,
    );
    tokio::spawn(async move {
        loop {
            let (stream, peer) = listener.accept().await;
            let Ok(pass) = gate.admit(peer.ip().into()) else {
                continue;
            };
            let organiser = organiser.clone();
            let uptime = uptime.clone();
            tokio::spawn(async move {
                // A caller that is gone, or that lacks the secret, gets no answer.
                let _ = serve_order(stream, &organiser, secret_hash, &uptime).await;
                drop(pass);
            });
        }
    });
    Ok(())
}

async fn serve_order(
    stream: TcpStream,
    organiser: &Organiser,
    secret_hash: [u8; 32],
    uptime: &Uptime,
) -> anyhow::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut line = String::new();
    let mut start = (&mut stream).take(HEADER_BYTES);
    uptime
        .timeout(HEADER_TIME, start.read_line(&mut line))
        .await
        .context("no order came")??;
    let header: Header = serde_json::from_str(&line)?;
    ensure!(is_hash_of(&header.secret, &secret_hash));

    let mut json = Vec::new();
    (&mut stream)
        .take(header.order_bytes as u64)
        .read_to_end(&mut json)
        .await?;
    let mut order = serde_json::from_slice(&json)?;
    if let Order::Submit { upload, .. } = &mut order {
        let bytes = header.archive_bytes as u64;
        let mut spool = organiser.new_spool();
        spool.append_all((&mut stream).take(bytes)).await?;
        ensure!(spool.bytes() == bytes, "the archive was cut short");
        *upload = Some(Box::new((spool, Format::Archive)));
    }
    let response = match organiser.carry_out(order, Author::CommandLine).await {
        Ok(reply) => Response::Done(Box::new(reply)),
        Err(error) => Response::Failed(format!("{error:#}")),
    };
    let line = serde_json::to_string(&response)? + "\n";
    Ok(stream.write_all(line.as_bytes()).await?)
}
