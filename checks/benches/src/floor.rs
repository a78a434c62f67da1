//! The floor: a relay that sends prompts as large as the server's, and judges, times, stores and
//! ends nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

use crate::target::STATUS;

const BOARD: &[u8] = b"15\n59998\n-o--x-\nx--o--\n--x--o\no---x-\n-x-o--\n--o-xx\n";

type Rooms = Arc<Mutex<HashMap<String, Vec<BufReader<TcpStream>>>>>;

pub async fn serve() -> Result<()> {
    let socket = TcpSocket::new_v4()?;
    let rooms = Rooms::default();
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let listener = socket.listen(4096)?;
    println!("listening lobby {}\nready", listener.local_addr()?);
    loop {
        tokio::spawn(join(listener.accept().await?.0, rooms.clone()));
    }
}

/// Those who send the same first line play each other.
async fn join(stream: TcpStream, rooms: Rooms) -> Result<()> {
    stream.set_nodelay(true)?;
    let mut client = BufReader::new(stream);
    let mut line = String::new();
    client.read_line(&mut line).await?;
    let is_battle = line.contains("tankode");
    let mut seats = {
        let mut rooms = rooms.lock().expect("no task panics");
        let room = rooms.entry(line.clone()).or_default();
        room.push(client);
        let seats_needed = if is_battle { 6 } else { 2 };
        if room.len() < seats_needed {
            return Ok(());
        }
        std::mem::take(room)
    };
    for (seat, client) in seats.iter_mut().enumerate() {
        client
            .write_all(format!("@start seat={seat} \n").as_bytes())
            .await?;
    }
    let mut reply = Vec::new();
    let mut is_first = true;
    loop {
        // Tanks are prompted together, and speak first. Pentago's players take turns.
        if is_battle && !is_first {
            for client in &mut seats {
                client.write_all(STATUS).await?;
            }
        }
        for client in &mut seats {
            if !is_battle {
                client.write_all(BOARD).await?;
            }
            reply.clear();
            anyhow::ensure!(client.read_until(b'\n', &mut reply).await? > 0);
        }
        is_first = false;
    }
}
