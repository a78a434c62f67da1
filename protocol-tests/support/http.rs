//! Requests to the site as somebody, and the zip files that they carry.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::{Server, WAIT_LIMIT};

/// Sends the same headers with every request.
#[derive(Clone)]
pub struct Browser {
    address: String,
    headers: BTreeMap<&'static str, String>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Browser {
    pub fn visitor(server: &Server) -> Self {
        Self::at(&server.address("web"))
    }

    pub fn at(address: &str) -> Self {
        Self {
            address: address.into(),
            headers: BTreeMap::from([("Host", address.into())]),
        }
    }

    pub fn bearing(server: &Server, token: &str) -> Self {
        Self::visitor(server).with("Authorization", &format!("Bearer {token}"))
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.headers.insert(header, value.into());
        changed
    }

    /// The same browser, once its server has restarted on another port.
    pub fn moved_to(&self, server: &Server) -> Self {
        Self {
            address: server.address("web"),
            ..self.clone()
        }
    }

    /// Signs in with a token or a link, and keeps the cookie. The error is the status.
    pub fn sign_in(&self, secret: &str) -> Result<Self, u16> {
        let secret = secret.trim().rsplit('/').next();
        let answer = self.post(
            "/api/session",
            serde_json::json!({ "secret": secret }).to_string(),
        );
        let cookie = answer.header("set-cookie").ok_or(answer.status)?;
        Ok(self.with("Cookie", cookie.split(';').next().unwrap()))
    }

    pub fn headers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.headers
            .iter()
            .map(|(&name, value)| (name, value.as_str()))
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, b"")
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Response {
        self.send("POST", path, body.as_ref())
    }

    /// Gives an order, as the console does.
    pub fn order(&self, order: Value) -> Response {
        self.post("/api/console/orders", order.to_string())
    }

    /// Of a stream of events, it reads the first.
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Response {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
        let mut all = BTreeMap::from([("Content-Length", body.len().to_string())]);
        all.extend(self.headers.clone());
        let headers: String = all
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let request = format!("{method} {path} HTTP/1.0\r\n{headers}\r\n");
        stream
            .write_all(&[request.as_bytes(), body].concat())
            .unwrap();
        let mut reader = BufReader::new(stream);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(reader.read_line(&mut head).unwrap() > 0, "{path}: {head}");
        }
        let mut body = Vec::new();
        if head.contains("text/event-stream") {
            reader.read_until(b'\n', &mut body).unwrap();
        } else {
            reader.read_to_end(&mut body).unwrap();
        }
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Response { status, head, body }
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut lines = self.head.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Of a request that must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The text of a request that must have failed with this status.
    #[track_caller]
    pub fn error(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text());
        self.text()
    }
}

pub fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The text of each entry, by its path.
pub fn unzip(bytes: &[u8]) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let indexes = 0..zip.len();
    let read = |index| {
        let entry = zip.by_index(index).unwrap();
        (
            entry.name().unwrap().into(),
            io::read_to_string(entry).unwrap(),
        )
    };
    indexes.map(read).collect()
}
