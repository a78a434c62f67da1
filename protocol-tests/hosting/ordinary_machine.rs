//! What a bot finds around it, and what the organiser has to do for that.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use matchline_protocol_tests::{
    BotFolder, HostingServer, Running, Server, assert_fits, command, eventually, json, run, script,
};
use serde_json::json;

const LOOK_AROUND: &str = "
import getpass, os, pwd, socket, subprocess
print('user', getpass.getuser(), pwd.getpwuid(os.getuid()).pw_dir == os.environ['HOME'])
print('hosts', socket.gethostbyname('localhost'), socket.gethostbyname(socket.gethostname()))
os.sched_setaffinity(0, range(64))
listed = open('/proc/cpuinfo').read().count('processor\\t')
print('cores', os.cpu_count(), len(os.sched_getaffinity(0)), listed)
print(*open('/proc/meminfo').readline().split())
for folder in ['/tmp', '/var/tmp']: open(folder + '/scratch', 'w')
subprocess.run(['node', '-p', '`node ${os.cpus().length} ${os.totalmem() >> 20}`'])
";

/// What a build prints that runs this line and then fails.
fn output_of_build(server: &Server, folder: &BotFolder, line: &str) -> String {
    let arguments = format!("pentago --name ann --build '{line}; false' -- true");
    folder.submit_failing(server, &arguments)
}

#[test]
#[ignore = "needs bubblewrap and node; .ci/run runs it"]
fn a_sandbox_is_a_small_machine_with_one_user_and_one_core() {
    // This exposes a folder in /tmp.
    let host = HostingServer::start("slots = 1\nmemory_megabytes = 200");
    let folder = BotFolder::new(&[("look.py", LOOK_AROUND)]);
    assert_fits(
        &output_of_build(&host.server, &folder, "python3 -u look.py"),
        "*\nuser bot True\nhosts 127.0.0.1 127.0.0.1\ncores 1 1 1\nMemTotal: 204800 kB\n\
         node 1 200\n*",
    );
}

#[test]
#[ignore = "needs bubblewrap and mvn; .ci/run runs it"]
fn a_toolchain_reads_its_settings_and_nothing_else_of_etc() {
    let server = Server::start("--slots 1");
    let line = "mvn --version; ls /etc/apt /etc/shadow";
    assert_fits(
        &output_of_build(&server, &BotFolder::shell(), line),
        "*Maven home:*/etc/apt': No such*/etc/shadow': No such*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_workers_path_gives_its_bwrap_and_its_toolchains_and_entrants_hear_of_them() {
    let host = HostingServer::start("slots = 0");
    let server = &host.server;
    let languages = || server.adapter("--languages").finish().success();
    assert_fits(&languages(), "No worker has said*");

    let tools = host.exposed("tools");
    let real = run("sh -c 'command -v bwrap'").success();
    let wrapper = format!(
        "#!/bin/sh\nexec {} --setenv VIA own-bwrap \"$@\"\n",
        real.trim()
    );
    script(&tools.join("bwrap"), &wrapper);
    script(&tools.join("zig"), "#!/bin/sh\ncat \"$ZIG_HOME/version\"\n");
    fs::write(tools.join("version"), "0.14.1\n").unwrap();
    let mut worker = command(&format!(
        "sh -c 'PATH=$ZIG_HOME:$PATH exec matchline worker --slots 1 --server {}'",
        server.address("lobby")
    ));
    worker
        .env("MATCHLINE_WORKER_TOKEN", host.tool("worker-token"))
        .env("ZIG_HOME", &tools)
        .env("SECRET_HOME", server.path("data"));
    let _worker = Running::start(worker);
    eventually("the worker has looked", || {
        languages().contains("\nzig 0.14.1\n")
    });
    assert_eq!(host.tool("submission languages"), languages());
    let listed = &json(server, "/api/hosting")["languages"];
    let zig = json!({"name": "zig", "version": "0.14.1", "everywhere": true});
    assert!(listed.as_array().unwrap().contains(&zig), "{listed}");
    assert_fits(
        &output_of_build(
            server,
            &BotFolder::shell(),
            "echo $VIA $SECRET_HOME; absent; exit",
        ),
        "*\nown-bwrap\n*FIX: *The server has *python3 3.*zig 0.14.1\n*",
    );
    let _plain = host.start_worker(1);
    host.create_cup("");
    server.await_status("cup", "WARNING: only some workers have zig 0.14.1.");
    assert!(json(&Server::start(""), "/api/hosting")["languages"].is_null());
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_path_that_cannot_be_exposed_is_named_as_the_cause() {
    let closed = tempfile::tempdir().unwrap();
    let toolchain = closed.path().join("toolchain");
    fs::create_dir(&toolchain).unwrap();
    fs::set_permissions(closed.path(), fs::Permissions::from_mode(0o700)).unwrap();
    fs::set_permissions(&toolchain, fs::Permissions::from_mode(0o311)).unwrap();
    let config = closed.path().join("matchline.toml");
    let refusal = |path: &str| {
        fs::write(
            &config,
            format!("hosting = {{ slots = 1, expose = ['{path}'] }}"),
        )
        .unwrap();
        let data = closed.path().join("data");
        let (config, data) = (config.display(), data.display());
        run(&format!(
            "matchline serve --port 0 --config {config} --data {data}"
        ))
        .failure(1)
    };
    let told = refusal(&toolchain.display().to_string());
    let cause = match run("id -u").success().trim() {
        "0" => format!("`nobody`, to whom {} is closed", closed.path().display()),
        _ => "may not read it".into(),
    };
    assert_fits(&told, &format!("*cannot expose *{cause}*"));
    assert!(!told.contains("namespaces"), "{told}");
    assert_fits(&refusal("/tmp"), "*cannot expose all of /tmp*");
    fs::set_permissions(&toolchain, fs::Permissions::from_mode(0o755)).unwrap();
}
