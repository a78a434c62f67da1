//! One connection of the load generator.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::target::Target;

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

pub struct Client {
    stream: BufReader<Box<dyn Stream>>,
    /// The last line that was read.
    pub line: Vec<u8>,
    /// How many lines have come since it became resumable, if it has.
    received: Option<u64>,
}

impl Client {
    pub async fn connect(address: &str, tls: Option<&TlsConnector>) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let stream: Box<dyn Stream> = match tls {
            Some(tls) => Box::new(tls.connect("localhost".try_into()?, socket).await?),
            None => Box::new(socket),
        };
        Ok(Self {
            stream: BufReader::new(stream),
            line: Vec::new(),
            received: None,
        })
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).await?;
        Ok(self.stream.flush().await?)
    }

    /// Registers, and answers pings from then on, as an adapter does.
    pub async fn register_and_become_resumable(&mut self, name: &str) -> Result<()> {
        for command in [format!("@register {name}\n"), "@resumable\n".into()] {
            self.send(command.as_bytes()).await?;
            self.until(b"@ok").await?;
        }
        self.received = Some(0);
        Ok(())
    }

    async fn next_line(&mut self) -> Result<&[u8]> {
        loop {
            self.line.clear();
            ensure!(
                self.stream.read_until(b'\n', &mut self.line).await? > 0,
                "the server closed the connection"
            );
            let Some(received) = &mut self.received else {
                break;
            };
            let Some(ping) = self.line.strip_prefix(b"@ping id=") else {
                *received += 1;
                break;
            };
            let id = str::from_utf8(ping)?.split(' ').next().unwrap_or_default();
            let pong = format!("@pong {id} {received}\n");
            self.send(pong.as_bytes()).await?;
        }
        ensure!(
            !self.line.starts_with(b"@error"),
            "{}",
            String::from_utf8_lossy(&self.line)
        );
        Ok(&self.line)
    }

    /// Reads up to a line with this start.
    pub async fn until(&mut self, start: &[u8]) -> Result<()> {
        while !self.next_line().await?.starts_with(start) {}
        Ok(())
    }

    /// Reads up to `@start`, and returns the number of the match.
    pub async fn await_start(&mut self) -> Result<u64> {
        self.until(b"@start").await?;
        let id = str::from_utf8(&self.line)?.split([' ', '=']).nth(2);
        Ok(id.context("no match")?.parse()?)
    }

    /// The next prompt's cells, or `None` at the end of the match.
    pub async fn board(&mut self) -> Result<Option<[u8; 36]>> {
        let mut board = [0; 36];
        let mut filled = 0;
        while filled < 36 {
            match self.next_line().await? {
                // `@end`
                [b'@', b'e', ..] => return Ok(None),
                // A row of six cells, with its newline.
                [b'-' | b'o' | b'x', _, _, _, _, _, _] => {
                    board[filled..filled + 6].copy_from_slice(&self.line[..6]);
                    filled += 6;
                }
                _ => {}
            }
        }
        Ok(Some(board))
    }

    /// The body of the answer to a web request, which must succeed.
    pub async fn fetch(&mut self, path: &str) -> Result<Vec<u8>> {
        self.send(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes())
            .await?;
        self.until(b"HTTP/").await?;
        ensure!(self.line_contains(b" 200 "), "the site refused {path}");
        self.until(b"content-length").await?;
        let length = str::from_utf8(&self.line)?
            .split(':')
            .nth(1)
            .context("no length")?;
        let mut body = vec![0; length.trim().parse()?];
        self.until(b"\r\n").await?;
        self.stream.read_exact(&mut body).await?;
        Ok(body)
    }

    pub fn line_contains(&self, part: &[u8]) -> bool {
        self.line.windows(part.len()).any(|window| window == part)
    }
}

pub fn connector(target: &Target) -> Result<TlsConnector> {
    let mut roots = rustls::RootCertStore::empty();
    let certificate = target.data.path().join("tls.pem");
    roots.add(CertificateDer::from_pem_file(certificate)?)?;
    #[allow(deprecated, reason = "the server has the same provider")]
    let provider = rustls::crypto::ring::default_provider();
    let builder = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?;
    Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()).into())
}
