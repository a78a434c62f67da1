//! Reading the JSON of the API and of the command line.

use serde_json::Value;

use crate::{Client, Server};

pub fn fetch(server: &Server, path: &str) -> String {
    let mut client = Client::connect(&server.address("web"));
    client.send(&format!("GET {path} HTTP/1.0\r\n\r"));
    client.rest()
}

pub fn json(server: &Server, path: &str) -> Value {
    serde_json::from_str(fetch(server, path).split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// One value for each line.
pub fn objects(lines: &str) -> Vec<Value> {
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
