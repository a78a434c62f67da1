//! The load generator. One task has all the seats of a match, so it can time a reply against the next prompt.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::target::{TICKS, Target};

const WARM_UP: Duration = Duration::from_millis(500);
static ROOMS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub struct Load {
    pub matches: usize,
    /// The mean pause before each reply.
    pub thinking: Duration,
    pub tls: bool,
}

pub struct Measured {
    pub replies_a_second: f64,
    /// From a reply to the next prompt of its match.
    pub p99: Duration,
    pub faults: usize,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

pub struct Client {
    stream: BufReader<Box<dyn Stream>>,
    pub line: Vec<u8>,
}

#[derive(Default)]
struct Tally {
    waits: Vec<Duration>,
    replies: usize,
    faults: usize,
}

impl Load {
    pub fn of(matches: usize) -> Self {
        Self { matches, thinking: Duration::ZERO, tls: false }
    }

    /// Random legal moves, in one game after another.
    pub async fn pentago(self, target: &Target, duration: Duration) -> Result<Measured> {
        let tls = self.tls.then(|| connector(target)).transpose()?;
        let (address, mut pairs) = (target.address(if self.tls { "tls" } else { "lobby" })?, Vec::new());
        for _ in 0..self.matches {
            pairs
                .push([Client::connect(&address, tls.as_ref()).await?, Client::connect(&address, tls.as_ref()).await?]);
        }
        let window = Instant::now() + WARM_UP..Instant::now() + WARM_UP + duration;
        let play = |pair| {
            let window = window.clone();
            tokio::spawn(async move {
                let mut tally = Tally::default();
                let end = window.end.into();
                tokio::time::timeout_at(end, self.play(pair, window.start, &mut tally))
                    .await
                    .unwrap_or(Ok(()))
                    .map(|()| tally)
            })
        };
        let (mut waits, mut replies, mut faults) = (Vec::new(), 0, 0);
        for task in pairs.into_iter().map(play).collect::<Vec<_>>() {
            let tally = task.await??;
            waits.extend(tally.waits);
            (replies, faults) = (replies + tally.replies, faults + tally.faults);
        }
        waits.sort_unstable();
        // The server is left to store the matches that were cut off.
        tokio::time::sleep(WARM_UP / 2).await;
        Ok(Measured {
            replies_a_second: replies as f64 / duration.as_secs_f64(),
            p99: waits[waits.len() * 99 / 100],
            faults,
        })
    }

    async fn play(self, mut pair: [Client; 2], counting_from: Instant, tally: &mut Tally) -> Result<()> {
        let room = ROOMS.fetch_add(1, Relaxed);
        let (command, mut luck) = (format!("@play pentago room=r{room}\n"), room);
        let mut draw = |count: usize| {
            luck = luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (luck >> 33) as usize % count
        };
        loop {
            let (mut mover, mut replied) = (seat_all(&mut pair, &command).await?, None::<Instant>);
            while let Some(board) = pair[mover].board().await? {
                if Instant::now() > counting_from {
                    tally.replies += 1;
                    tally.waits.extend(replied.map(|replied| replied.elapsed()));
                }
                if !self.thinking.is_zero() {
                    tokio::time::sleep(self.thinking.mul_f64(draw(2000) as f64 / 1000.0)).await;
                }
                let cell = (0..36).cycle().skip(draw(36)).find(|&cell| board[cell] == b'-').context("a full board")?;
                let [x, y, quadrant, direction] =
                    [cell % 6, cell / 6, draw(4), draw(2)].map(|digit| b'0' + digit as u8);
                replied = Some(Instant::now());
                pair[mover].send(&[x, b' ', y, b' ', quadrant, b' ', direction, b'\n']).await?;
                mover = 1 - mover;
            }
            pair[1 - mover].until(b"@end").await?;
            tally.faults += pair.iter().filter(|client| client.has(b" fault=")).count();
        }
    }
}

/// Ticks a second in one battle of six tanks that spin in place.
pub async fn battle(target: &Target) -> Result<f64> {
    let mut tanks = Vec::new();
    for _ in 0..6 {
        tanks.push(Client::connect(&target.address("lobby")?, None).await?);
    }
    let command = format!("@play tankode seats=6 idle=0 room=r{}\n", ROOMS.fetch_add(1, Relaxed));
    let fight = async move {
        seat_all(&mut tanks, &command).await?;
        let start = Instant::now();
        for tank in &mut tanks {
            tank.send(b"tank red red red red red red\n").await?;
        }
        for _ in 0..TICKS {
            for tank in &mut tanks {
                tank.until(b"1/1 ").await?;
                tank.send(crate::local::ORDER.as_bytes()).await?;
            }
        }
        Ok(f64::from(TICKS) / start.elapsed().as_secs_f64())
    };
    tokio::spawn(fight).await?
}

/// Returns who has the first seat.
async fn seat_all(clients: &mut [Client], command: &str) -> Result<usize> {
    for client in clients.iter_mut() {
        client.send(command.as_bytes()).await?;
    }
    for client in clients.iter_mut() {
        client.until(b"@start").await?;
    }
    clients.iter().position(|client| client.has(b" seat=0 ")).context("nobody is first")
}

impl Client {
    pub async fn connect(address: &str, tls: Option<&TlsConnector>) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let stream: Box<dyn Stream> = match tls {
            Some(tls) => Box::new(tls.connect("localhost".try_into()?, socket).await?),
            None => Box::new(socket),
        };
        Ok(Self { stream: BufReader::new(stream), line: Vec::new() })
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).await?;
        Ok(self.stream.flush().await?)
    }

    /// Reads up to a line with this start.
    pub async fn until(&mut self, start: &[u8]) -> Result<()> {
        loop {
            self.line.clear();
            ensure!(self.stream.read_until(b'\n', &mut self.line).await? > 0, "the server closed the connection");
            ensure!(!self.line.starts_with(b"@error"), "{}", String::from_utf8_lossy(&self.line));
            if self.line.starts_with(start) {
                return Ok(());
            }
        }
    }

    /// The next prompt's cells, or `None` at the end of the match.
    async fn board(&mut self) -> Result<Option<[u8; 36]>> {
        let (mut board, mut filled) = ([0; 36], 0);
        while filled < 36 {
            self.until(b"").await?;
            match self.line[..] {
                [b'@', b'e', ..] => return Ok(None),
                [b'-' | b'o' | b'x', _, _, _, _, _, _] => {
                    board[filled..filled + 6].copy_from_slice(&self.line[..6]);
                    filled += 6;
                }
                _ => {}
            }
        }
        Ok(Some(board))
    }

    fn has(&self, part: &[u8]) -> bool {
        self.line.windows(part.len()).any(|window| window == part)
    }
}

fn connector(target: &Target) -> Result<TlsConnector> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(target.data.path().join("tls.pem"))?)?;
    #[allow(deprecated, reason = "the server has the same provider")]
    let builder = rustls::ClientConfig::builder();
    Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()).into())
}
