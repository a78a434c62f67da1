//! Each restriction of the sandbox, in a match and in a build. Every bot here is bounded, and aims
//! only at what its test made.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use matchline_protocol_tests::{
    BotFolder, HostingServer, Running, Server, assert_fits, assert_no_fault, challenge, command,
    eventually, log_of, run,
};
use serde_json::Value;

/// Gives a command a terminal of its own, and leaves both ends open for it to pass on by mistake.
const WITH_TERMINAL: &str = "
import fcntl, os, sys, termios
os.setsid()
ends = os.openpty()
fcntl.ioctl(ends[1], termios.TIOCSCTTY, 0)
for end in ends: os.set_inheritable(end, True)
os.execvp(sys.argv[1], sys.argv[1:])
";

/// Prints the names of the attempts that work. `ATTEMPTS` is replaced.
const PROBE: &str = "python3 - <<'END'
import os, socket
def works(attempt):
    try: return attempt() is not False
    except OSError: return False
print('reached:', [name for name, attempt in dict(ATTEMPTS).items() if works(attempt)])
END";

/// Ann's hosted bot, which runs a script of the test's before it plays, and its server.
struct ScriptedBot {
    host: HostingServer,
    folder: BotFolder,
}

impl ScriptedBot {
    fn start(config: &str) -> Self {
        Self::on(HostingServer::start(&format!("ladder = false\n{config}")))
    }

    fn on(host: HostingServer) -> Self {
        let folder = BotFolder::shell();
        fs::write(host.exposed("script"), "").unwrap();
        folder.write(
            "start.sh",
            format!(
                "sh {} >&2 </dev/null\nexec sh bot.sh",
                host.exposed("script").display()
            ),
        );
        folder
            .submit(&host.server, "pentago --name ann -- sh start.sh")
            .success();
        Self { host, folder }
    }

    /// Runs the script in a match, and returns the match and the bot's log.
    fn play(&self, script: &str) -> (Value, String) {
        fs::write(self.host.exposed("script"), script).unwrap();
        let played = challenge(&self.host.server, "ann");
        let log = log_of(&self.host.server, "ann", &played);
        (played, log)
    }

    /// Runs the script as a build, and returns what the author is told. The build is made to fail,
    /// so that no trial follows.
    fn build(&self, script: &str) -> String {
        self.folder.write("script", script);
        self.folder.submit_failing(
            &self.host.server,
            "pentago --name ann --build 'sh script; false' -- true",
        )
    }

    #[track_caller]
    fn assert_reaches_nothing(&self, attempts: &str) {
        let probe = PROBE.replace("ATTEMPTS", attempts);
        assert_eq!(self.play(&probe).1, "reached: []\n");
        assert_fits(&self.build(&probe), "*\nreached: []\n*");
    }
}

fn is_running(marker: &str) -> bool {
    run("ps -A -ww -o args=").success().contains(marker)
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_reaches_neither_the_network_nor_the_data_nor_its_worker() {
    let host = HostingServer::start("slots = 0\nladder = false");
    let token = host.tool("worker-token");
    fs::write(host.server.path("terminal.py"), WITH_TERMINAL).unwrap();
    let start_as_worker = |line: &str| {
        let mut process = command(&format!(
            "python3 {} {line}",
            host.server.path("terminal.py").display()
        ));
        process.env("MATCHLINE_WORKER_TOKEN", token.trim());
        Running::start(process)
    };
    let worker = start_as_worker(&format!(
        "matchline worker --slots 1 --server {}",
        host.server.address("lobby")
    ));
    host.await_metric("slots 1");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let socket = format!("matchline-test-{port}");
    let _socket =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&socket).unwrap()).unwrap();
    let attempts = [
        (
            "port",
            format!("socket.create_connection(('127.0.0.1', {port}), 5)"),
        ),
        (
            "socket",
            format!("socket.socket(socket.AF_UNIX).connect('\\0{socket}')"),
        ),
        ("data", format!("os.stat({:?})", host.server.path("data"))),
        (
            "config",
            format!("open({:?})", host.server.path("matchline.toml")),
        ),
        (
            "write",
            format!("open({:?}, 'a')", host.exposed("writable")),
        ),
        ("priority", "open('/proc/self/oom_score_adj', 'w')".into()),
        ("token", "'MATCHLINE_WORKER_TOKEN' in os.environ".into()),
        (
            "worker",
            format!(
                "b'worker' in open('/proc/{}/cmdline', 'rb').read()",
                worker.id()
            ),
        ),
        ("terminal", "open('/dev/tty')".into()),
        ("descriptor", "any(map(os.isatty, range(64)))".into()),
    ];
    fs::write(host.exposed("writable"), "").unwrap();
    run(&format!("chmod 666 {}", host.exposed("writable").display())).success();
    let listed = attempts
        .each_ref()
        .map(|(name, code)| format!("{name}=lambda: {code}"))
        .join(", ");

    // Without a sandbox, every attempt works.
    fs::write(
        host.server.path("probe.sh"),
        PROBE.replace("ATTEMPTS", &listed),
    )
    .unwrap();
    let outside = start_as_worker(&format!("sh {}", host.server.path("probe.sh").display()))
        .finish()
        .success();
    assert_eq!(
        outside,
        format!("reached: {:?}\n", attempts.map(|(name, _)| name)).replace('"', "'")
    );
    ScriptedBot::on(host).assert_reaches_nothing(&listed);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_data_folder_is_hidden_even_within_what_is_exposed() {
    let server = Server::start("");
    let config = server.path("matchline.toml");
    fs::write(
        &config,
        format!(
            "hosting = {{ slots = 1, expose = [{:?}] }}",
            server.scratch.path()
        ),
    )
    .unwrap();
    run(&format!(
        "chmod -R a+rX {}",
        server.scratch.path().display()
    ))
    .success();
    let server = server.crash_and_start_with(&format!("--config {}", config.display()));
    let arguments = format!(
        "pentago --name ann --build 'find {}; false' -- true",
        server.scratch.path().display()
    );
    let seen = BotFolder::shell().submit_failing(&server, &arguments);
    assert!(
        seen.contains("/matchline.toml\n") && seen.contains("/data\n") && !seen.contains("/data/"),
        "{seen}"
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_sees_nothing_of_its_neighbour_or_of_its_own_last_match() {
    let bot = ScriptedBot::start("slots = 2");
    let (host, server) = (&bot.host, &bot.host.server);
    let leave_traces = "touch trace $TMPDIR/trace /tmp/trace /dev/shm/trace";
    let hold = host.exposed("moves").display().to_string();
    let neighbour = BotFolder::shell();
    neighbour.write(
        "start.sh",
        format!("{leave_traces} && exec sh bot.sh {hold}"),
    );
    neighbour
        .submit(server, "pentago --name bob -- sh start.sh")
        .success();
    assert_eq!(
        bot.play(&format!("{leave_traces} && echo left")).1,
        "left\n"
    );

    host.hold("moves");
    let mut challenger = server.adapter("pentago --vs bob --set time=600000 -- mock-bot");
    eventually("the neighbour runs", || {
        is_running(&format!("bot.sh {hold}"))
    });
    bot.assert_reaches_nothing(
        "own=lambda: open('trace'), temporary=lambda: open(os.environ['TMPDIR'] + '/trace'), \
         shared=lambda: open('/dev/shm/trace'), tmp=lambda: open('/tmp/trace'), \
         process=lambda: any(b'moves' in open(f'/proc/{id}/cmdline', 'rb').read() \
                             for id in os.listdir('/proc') if id.isdigit()), \
         core=lambda: os.sched_setaffinity(0, range(64)) or len(os.sched_getaffinity(0)) > 1",
    );
    host.release("moves");
    challenger.finish().success();
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_that_passes_a_cap_with_all_its_processes_together_loses_and_is_told_which() {
    let bot =
        ScriptedBot::start("slots = 1\nmemory_megabytes = 64\nprocesses = 16\ndisk_megabytes = 8");
    let hoard = "python3 -c 'import time; hoard = b\"x\" * (30 << 20); time.sleep(20)'";
    let threads = "import threading, time\n\
                   for _ in range(24): threading.Thread(target=time.sleep, args=[20]).start()";
    for (script, cap) in [
        (
            format!("for i in 1 2 3; do {hoard} & done; wait"),
            "memory, which is 64 MiB",
        ),
        (
            "for i in $(seq 24); do sleep 20 & done; wait".into(),
            "processes and threads, which is 16",
        ),
        (
            format!("python3 -c '{threads}'"),
            "processes and threads, which is 16",
        ),
        (
            "for at in $TMPDIR /tmp /dev/shm; do head -c 3M /dev/zero >$at/f; done; sleep 20"
                .into(),
            "disk, which is 8 MiB",
        ),
        (
            "exec 3>f; rm f; head -c 20M /dev/zero >&3; sleep 20".into(),
            "disk, which is 8 MiB",
        ),
        (
            "seq 12000 | xargs touch; sleep 20".into(),
            "disk, which is 8 MiB",
        ),
    ] {
        let (played, log) = bot.play(&script);
        let told = format!("*passed its cap on {cap}*");
        assert_fits(&played["text"].to_string(), &format!("*ann{told}"));
        assert_fits(&played.to_string(), r#"*"disconnect"*"#);
        assert_fits(&log, &told);
        assert_fits(&bot.build(&script), &format!("*FAULT: the build {told}"));
    }
    let within = "head -c 6M /dev/zero >f; for i in $(seq 8); do sleep 1 & done; python3 -c \
                  'b\"x\" * (30 << 20)'";
    assert_no_fault(&bot.play(within).0);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn only_the_end_of_endless_stderr_is_kept() {
    let bot = ScriptedBot::start("slots = 1");
    let flood = "yes thinking | head -c 20M; echo; echo last words";
    let (played, log) = bot.play(flood);
    assert_no_fault(&played);
    for told in [log, bot.build(flood)] {
        assert!(
            told.len() < 66 << 10
                && told.contains("bytes came before this")
                && told.contains("\nlast words\n")
        );
    }
    let (played, log) = bot.play("head -c 1G /dev/zero | tr '\\0' x &");
    assert_no_fault(&played);
    assert!(log.len() < 70 << 10, "{}", log.len());
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn no_child_outlives_its_match_or_its_build_or_the_server() {
    let mut bot = ScriptedBot::start("slots = 1");
    let marker = bot.host.exposed("child").display().to_string();
    // It lives for longer than a test waits.
    let escape = format!(
        "(setsid sh -c 'trap \"\" HUP INT TERM; touch up; sleep 90; true' {marker} &)
         until [ -e up ]; do sleep 0.02; done; echo escaped\n"
    );
    let (played, log) = bot.play(&escape);
    assert_no_fault(&played);
    assert_eq!(log, "escaped\n");
    assert!(!is_running(&marker));
    assert_fits(&bot.build(&escape), "*\nescaped\n*");
    assert!(!is_running(&marker));

    fs::write(bot.host.exposed("script"), escape + "sleep 90").unwrap();
    let _challenger = bot.host.server.adapter("pentago --vs ann -- mock-bot");
    eventually("the child runs", || is_running(&marker));
    bot.host.server.process.kill();
    eventually("the child is gone", || !is_running(&marker));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_build_is_limited_in_time_and_in_what_it_leaves() {
    let build = |config: &str, build: &str| {
        let server = Server::with_config(&format!("hosting = {{ slots = 1, {config} }}"));
        BotFolder::shell().submit_failing(
            &server,
            &format!("pentago --name ann --build '{build}' -- sh bot.sh"),
        )
    };
    assert_fits(
        &build("build_time = '1s'", "sleep 30"),
        "*FAULT: the build took longer than 1s*",
    );
    assert_fits(
        &build("upload_megabytes = 1", "head -c 5M /dev/urandom >f"),
        "*the build left more than 4 MiB*",
    );
    assert_fits(
        &build("disk_megabytes = 8", "truncate -s 64M holes"),
        "*would pass 8 MiB of disk*",
    );
}
