//! Plays the scripts in this folder, whose README gives the format.

use std::collections::HashMap;

use matchline_protocol_tests::{Client, Server, root};

fn play(script: &str) {
    let server = Server::start("");
    let mut clients: HashMap<&str, Client> = HashMap::new();
    for line in script
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        println!("{line}");
        let (name, rest) = line.split_once(' ').unwrap();
        let (verb, text) = rest.split_once(' ').unwrap_or((rest, ""));
        if verb == "dials" {
            clients.insert(name, Client::connect(&server.address(text)));
            continue;
        }
        let client = clients.entry(name).or_insert_with(|| server.client());
        match verb {
            ">" => client.send(
                &text
                    .replace("\\n", "\n")
                    .replace("\\r", "\r")
                    .replace("\\e", "\x1b"),
            ),
            "<" => {
                client.expect(text);
            }
            "..." => {
                client.until(text);
            }
            "ends-input" => client.end_input(),
            "is-closed" => assert_eq!(client.line(), None),
            "drops" => {
                clients.remove(name);
            }
            _ => panic!("unknown verb"),
        }
    }
}

#[test]
fn every_transcript_plays() {
    let paths = std::fs::read_dir(root().join("protocol-tests/transcripts"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
        .collect();
    assert!(!scripts.is_empty());
    for path in scripts {
        println!("== {}", path.display());
        play(&std::fs::read_to_string(path).unwrap());
    }
}
