//! A server that hosts bots, whose moves and builds a test can hold back.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Client, Running, Server, command, eventually, objects};
use serde_json::Value;
use tempfile::TempDir;

/// Takes the first empty cell, but not while the file that its argument names exists.
pub const BOT: &str = r#"
read -r width; read -r height; read -r seat
while read -r turn && read -r time_left; do
    cells=
    for y in 0 1 2 3 4 5; do read -r row; cells=$cells$row; done
    while [ -e "$1" ]; do sleep 0.02; done
    taken=${cells%%-*}
    echo "$((${#taken} % 6)) $((${#taken} / 6)) 3 1"
done
"#;

pub struct HostingServer {
    pub server: Server,
    /// A folder that bots can read. A file in it holds back their moves or their builds.
    holds: TempDir,
    hand_ins: AtomicU32,
}

impl HostingServer {
    /// `config` goes on from the `[hosting]` table.
    pub fn start(config: &str) -> Self {
        let holds = TempDir::new().unwrap();
        fs::set_permissions(holds.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let server = Server::with_config(&format!(
            "[hosting]\nexpose = [{:?}]\n{config}",
            holds.path()
        ));
        fs::create_dir(server.path("bot")).unwrap();
        fs::write(server.path("bot/bot.sh"), BOT).unwrap();
        Self {
            server,
            holds,
            hand_ins: 0.into(),
        }
    }

    pub fn crash(self) -> Self {
        let flags = format!("--config {}", self.server.path("matchline.toml").display());
        Self {
            server: self.server.crash_and_start_with(&flags),
            ..self
        }
    }

    pub fn start_worker(&self, slots: usize) -> Running {
        let lobby = self.server.address("lobby");
        let mut worker = command(&format!(
            "matchline worker --slots {slots} --server {lobby}"
        ));
        worker.env("MATCHLINE_WORKER_TOKEN", self.tool("worker-token"));
        worker.env("MATCHLINE_CONFIG_DIR", self.server.path("config"));
        Running::start(worker)
    }

    /// Holds back the bots' `moves` or `builds`, until [`Self::release`].
    pub fn hold(&self, what: &str) {
        fs::write(self.holds.path().join(what), "").unwrap();
    }

    pub fn release(&self, what: &str) {
        fs::remove_file(self.holds.path().join(what)).unwrap();
    }

    /// A path that bots can read.
    pub fn exposed(&self, name: &str) -> PathBuf {
        self.holds.path().join(name)
    }

    /// Each call makes a new version.
    pub fn begin_handing_in(&self, name: &str) -> Running {
        let folder = self.server.path("bot");
        // An earlier hand-in may be reading this file, so it keeps its length and changes at once.
        let count = self.hand_ins.fetch_add(1, Relaxed);
        fs::write(self.server.path("count"), format!("{count:09}")).unwrap();
        fs::rename(self.server.path("count"), folder.join("count")).unwrap();
        let holds = self.holds.path().display();
        Running::start(command(&format!(
            "matchline submission add pentago {name} {} --data {} \
             --build 'while [ -e {holds}/builds ]; do sleep 0.02; done' -- sh bot.sh {holds}/moves",
            folder.display(),
            self.server.path("data").display()
        )))
    }

    pub fn hand_in(&self, names: &[&str]) {
        for name in names {
            self.begin_handing_in(name).finish().success();
        }
    }

    #[track_caller]
    pub fn tool(&self, arguments: &str) -> String {
        self.server.tool(arguments).success()
    }

    pub fn get(&self, path: &str) -> String {
        let mut client = Client::connect(&self.server.address("web"));
        client.send(&format!("GET {path} HTTP/1.0\r\n\r"));
        client.rest().split_once("\r\n\r\n").unwrap().1.into()
    }

    /// Waits for a line of `/metrics`, given without its `matchline_`.
    #[track_caller]
    pub fn await_metric(&self, line: &str) {
        eventually(line, || {
            self.get("/metrics")
                .contains(&format!("\nmatchline_{line}\n"))
        });
    }

    /// A round robin whose clock outlasts any hold.
    pub fn create_cup(&self, options: &str) {
        self.tool(&format!(
            "tournament create cup --game pentago --format round-robin --hosted --set time=600000 \
             {options}"
        ));
    }

    #[track_caller]
    pub fn await_end_of(&self, tournament: &str) {
        let path = format!("/api/tournaments/{tournament}");
        eventually("it is finished", || {
            self.get(&path).contains(r#""state":"finished""#)
        });
    }

    /// The oldest first.
    pub fn matches(&self, filter: &str) -> Vec<Value> {
        let mut matches = objects(&self.tool(&format!("matches --json {filter}")));
        matches.sort_by_key(|played| played["match"].as_u64());
        matches
    }
}
