//! A course with a finished gauntlet, in which all that is private about bob can be recognised.

use std::fs;

use matchline_protocol_tests::{Browser, Client, Server, eventually, zip_of};
use serde_json::Value;

use crate::organising::course::Course;

const CLASS: &str = "name,display name,email,id number\n\
    ann,Ann Annesley,annesley@school.example,00110011\n\
    bobbin,Roberta Quill,rquill@school.example,00770077\n";

/// It passes its trial, and in a match that counts it crashes.
const CRASHING_BOT: &str = r#"read -r deal; echo "bobbin's-stderr $deal" >&2
[ "$MATCHLINE_SEED" = 0 ] && echo 0 && cat"#;

pub struct School {
    pub course: Course,
    /// Of ann, bobbin, an assistant and an organiser.
    pub tokens: [String; 4],
}

impl School {
    /// The gauntlet is `final`. bobbin's version 1 has played in it, and version 2 has failed.
    pub fn open() -> Self {
        let course = Course::with_students(&["ann"]);
        let server = &course.server;
        let tokens = [
            server.saved_token("ann"),
            server.new_account("bobbin", "player"),
            server.new_account("tess", "assistant"),
            server.new_account("olga", "organiser"),
        ];
        import(server, CLASS, "--same-people");
        let bobbin = Browser::bearing(server, &tokens[1]);
        let files = [
            ("main.sh", CRASHING_BOT),
            ("bobbin's-file", "bobbin's-source"),
        ];
        assert_eq!(hand_in(&bobbin, "duel", &files)["status"], "ready");
        let failing = [("main.sh", "echo bobbin\\'s-failure >&2")];
        assert_eq!(hand_in(&bobbin, "duel", &failing)["status"], "failed");
        course.announce_privately("final", "--games 2");
        course.play("final");
        let school = Self { course, tokens };
        let id = school.last_match_of("bobbin");
        for name in ["bobbin", "base"] {
            school.server().await_log(name, id);
        }
        school
    }

    pub fn server(&self) -> &Server {
        &self.course.server
    }

    /// A visitor, and then the holders of the tokens.
    pub fn browsers(&self) -> [Browser; 5] {
        let server = self.server();
        let [ann, bobbin, tess, olga] = self
            .tokens
            .each_ref()
            .map(|token| Browser::bearing(server, token));
        [Browser::visitor(server), ann, bobbin, tess, olga]
    }

    pub fn last_match_of(&self, player: &str) -> u64 {
        let matches = self.course.matches("final", player);
        matches.last().unwrap()["match"].as_u64().unwrap()
    }

    /// Texts that only bobbin and staff may be shown.
    pub fn secrets(&self) -> Vec<String> {
        let own = self.browsers()[2].get("/api/bots/duel").json();
        let mut secrets = Vec::from(["Quill", "rquill", "770077", "bobbin's-"].map(String::from));
        for version in own["versions"].as_array().unwrap() {
            secrets
                .extend(["sha256", "submitted"].map(|key| version[key].as_str().unwrap().into()));
        }
        secrets
    }
}

/// Returns what the command says on stderr. The tokens go into `tokens.csv`.
#[track_caller]
pub fn import(server: &Server, list: &str, flags: &str) -> String {
    let [file, tokens] = ["class.csv", "tokens.csv"].map(|name| server.path(name));
    fs::write(&file, list).unwrap();
    let done = server.tool(&format!(
        "player import {} --tokens {} {flags}",
        file.display(),
        tokens.display()
    ));
    assert_eq!(done.code, Some(0), "{done:?}");
    done.stderr
}

/// Returns the version, once it has its verdict.
#[track_caller]
pub fn hand_in(author: &Browser, game: &str, files: &[(&str, &str)]) -> Value {
    let path = format!("/api/bots/{game}");
    let answer = author
        .with("Content-Type", "application/zip")
        .post(&path, zip_of(files));
    assert_eq!(answer.status, 202, "{}", answer.text());
    verdict(author, game)
}

/// The latest version, once it has its verdict.
pub fn verdict(author: &Browser, game: &str) -> Value {
    let latest = || author.get(&format!("/api/bots/{game}?limit=1")).json()["versions"][0].take();
    eventually("it has its verdict", || latest()["status"] != "building");
    latest()
}

pub fn log_in(server: &Server, name: &str, token: &str) -> Client {
    let mut client = server.client();
    client.send(&format!("login {name} {token}"));
    client.expect("@ok *");
    client
}

/// All that the server answers to a command.
pub fn answer_to(client: &mut Client, command: &str) -> String {
    client.send(command);
    let mut lines = String::new();
    loop {
        let line = client.line().expect("the server answers");
        lines += &format!("{line}\n");
        let last = if command.starts_with("watch") {
            "@watched"
        } else {
            "@ok"
        };
        if line.starts_with(last) || line.starts_with("@error") {
            return lines;
        }
    }
}
