//! A server under test.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::{AdapterKind, Client, Finished, Running, command, run};

pub struct Server {
    pub process: Running,
    /// Holds the data folder and the adapters' configuration.
    pub scratch: TempDir,
    pub adapter_kind: AdapterKind,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::start_in(TempDir::new().unwrap(), flags)
    }

    pub fn with_config(config: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let path = scratch.path().join("matchline.toml");
        std::fs::write(&path, config).unwrap();
        Self::start_in(scratch, &format!("--config {}", path.display()))
    }

    fn start_in(scratch: TempDir, flags: &str) -> Self {
        let line = format!(
            "matchline serve --port 0 --data {} {flags}",
            scratch.path().join("data").display()
        );
        let mut process = Running::start(command(&line));
        process.stdout.until("ready");
        Self {
            process,
            scratch,
            adapter_kind: AdapterKind::Full,
        }
    }

    pub fn using(self, adapter_kind: AdapterKind) -> Self {
        Self {
            adapter_kind,
            ..self
        }
    }

    /// Kills the server without warning, and starts another on its folder. Its ports are new ones,
    /// to which the adapters' saved tokens are moved.
    pub fn crash(self) -> Self {
        self.crash_and_start_with("")
    }

    pub fn crash_and_start_with(mut self, flags: &str) -> Self {
        self.process.kill();
        let old_tokens = self.saved_tokens();
        let server = Self::start_in(self.scratch, flags).using(self.adapter_kind);
        if old_tokens.exists() {
            fs::rename(old_tokens, server.saved_tokens()).unwrap();
        }
        server
    }

    /// The folder in which adapters keep their tokens for this server's port.
    fn saved_tokens(&self) -> PathBuf {
        let lobby = self.address("lobby");
        let (_, port) = lobby.rsplit_once(':').unwrap();
        self.path(&format!("config/tokens/localhost_{port}"))
    }

    /// The token that an adapter has saved for a name.
    pub fn saved_token(&self, name: &str) -> String {
        let tokens = fs::read_to_string(self.saved_tokens().join(format!("{name}.token")));
        tokens.unwrap().split_whitespace().last().unwrap().into()
    }

    /// Registers a name in a role, and returns its new token.
    pub fn new_account(&self, name: &str, role: &str) -> String {
        let token = self.tool(&format!("player token {name}")).success();
        self.tool(&format!("player role {name} {role}")).success();
        token.trim().into()
    }

    /// Runs a `matchline` command on this server's data folder.
    pub fn tool(&self, arguments: &str) -> Finished {
        run(&format!(
            "matchline {arguments} --data {}",
            self.path("data").display()
        ))
    }

    /// Runs SQL on its database, and keeps the connection until it is dropped.
    pub fn run_sql(&self, sql: &str) -> Running {
        let script = "import signal, sqlite3, sys; \
        db = sqlite3.connect(sys.argv[1], isolation_level=None); db.execute(sys.argv[2]); \
        print(1, flush=True); signal.pause()";
        let database = self.path("data/matchline.db");
        let mut python = Running::start(command(&format!(
            "python3 -c '{script}' {} '{sql}'",
            database.display()
        )));
        python.stdout.until("1");
        python
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn address(&self, listener: &str) -> String {
        self.announced(&format!("listening {listener} "))
    }

    pub fn fingerprint(&self) -> String {
        self.announced("fingerprint ")
    }

    /// The rest of the line that the server printed with this beginning as it started.
    pub fn announced(&self, prefix: &str) -> String {
        let mut lines = self.process.stdout.seen.lines();
        lines
            .find_map(|line| line.strip_prefix(prefix))
            .expect("the server announced it")
            .into()
    }

    /// A client that has been greeted.
    pub fn client(&self) -> Client {
        let mut client = Client::connect(&self.address("lobby"));
        client.expect("@hello protocol=1 *");
        client
    }

    /// A client that has logged in and whose `@play` has been accepted.
    pub fn player(&self, name: &str, play: &str) -> Client {
        let mut client = self.client();
        for command in [format!("@login {name}"), format!("@play {play}")] {
            client.send(&command);
            client.expect("@ok *");
        }
        client
    }

    pub fn adapter(&self, arguments: &str) -> Running {
        self.adapter_at(&self.address("lobby"), arguments)
    }

    pub fn adapter_at(&self, address: &str, arguments: &str) -> Running {
        self.adapter_as_typed(&format!("--server {address} {arguments}"))
    }

    /// An adapter that is not told where the server is, unless the arguments say so.
    pub fn adapter_as_typed(&self, arguments: &str) -> Running {
        self.start_adapter(&format!("{} {arguments}", self.adapter_kind.program()))
    }

    /// An adapter that is started through another command, such as `nohup`.
    pub fn adapter_under(&self, wrapper: &str, arguments: &str) -> Running {
        let address = self.address("lobby");
        let program = self.adapter_kind.program();
        self.start_adapter(&format!(
            "{wrapper} {program} --server {address} {arguments}"
        ))
    }

    fn start_adapter(&self, line: &str) -> Running {
        let mut adapter = command(line);
        adapter
            .env("MATCHLINE_CONFIG_DIR", self.path("config"))
            .env_remove("MATCHLINE_TOKEN");
        Running::start(adapter)
    }
}
