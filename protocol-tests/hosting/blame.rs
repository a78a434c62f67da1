//! A hosted bot answers for what it brings about, and for nothing else.

use std::fs;

use matchline_protocol_tests::*;
use serde_json::Value;

/// Plays Pentago. While the file that its argument names exists, it first starts as many spinning
/// processes as that file says, and then needs 300 ms of processor time for a move.
const THINKER: &str = "
import os, sys, time
for _ in range(3): input()
while True:
    lines = [input() for _ in range(8)]
    if os.path.exists(sys.argv[1]):
        for _ in range(int(open(sys.argv[1]).read())):
            if os.fork() == 0:
                while True: pass
        done = time.process_time() + 0.3
        while time.process_time() < done: pass
    cell = ''.join(lines[2:]).index('-')
    print(cell % 6, cell // 6, 3, 1, flush=True)
";

/// A host whose bot ann runs `start` in `sh` before it plays.
fn host_with(start: &str) -> HostingServer {
    let host = HostingServer::start("slots = 1\nladder = false");
    let folder = BotFolder::shell();
    let switch = host.exposed("switch").display().to_string();
    folder.write(
        "start.sh",
        format!("SWITCH={switch}\n{start}\nexec sh bot.sh"),
    );
    folder
        .submit(&host.server, "pentago --name ann -- sh start.sh")
        .success();
    host
}

#[track_caller]
fn assert_ann_lost_by(played: &Value, fault: &str) {
    let players = played["players"].as_array().unwrap();
    let seat = players.iter().position(|name| name == "ann").unwrap();
    assert!(
        played["results"][seat] == "loss" && played["faults"][seat] == fault,
        "{played}"
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_gets_a_seed_of_its_own_which_the_deal_repeats_and_a_replay_at_home_gives_too() {
    let host = host_with("echo $MATCHLINE_SEED >&2");
    let seed_of_bot = |deal: u64| {
        host.server
            .adapter(&format!("pentago --vs ann --set seed={deal} -- mock-bot"))
            .finish()
            .success();
        let played = latest_match(&host.server);
        let seed: u64 = log_of(&host.server, "ann", &played).trim().parse().unwrap();
        let at_home = run(&format!(
            "matchline play pentago --from-match {} --as ann --data {} --transcript /dev/stdout \
             -- sh -c 'echo seed $MATCHLINE_SEED >&2; exec mock-bot'",
            played["match"],
            host.server.path("data").display()
        ));
        assert_fits(&at_home.success(), &format!("*seed {seed}\n*"));
        assert_ne!(seed, deal);
        seed
    };
    assert_ne!(seed_of_bot(5), seed_of_bot(6));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_command_that_only_exists_once_the_bot_runs_is_never_the_workers_fault() {
    let host = HostingServer::start("slots = 1\nladder = false");
    let folder = BotFolder::new(&[("bot", &format!("#!/bin/sh\n{BOT}"))]);
    for command in ["/proc/3/cwd/bot", "/usr/../proc/3/cwd/bot"] {
        folder
            .submit(&host.server, &format!("pentago --name ann -- {command}"))
            .success();
        assert_no_fault(&challenge(&host.server, "ann"));
    }
    folder.submit_failing(&host.server, "pentago --name ann -- /proc/2/cwd/nothing");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_that_ends_as_if_it_were_killed_loses() {
    let host = host_with("[ -e $SWITCH ] && . $SWITCH");
    for ending in ["exit 137", "kill -KILL $$", "kill -TERM $$"] {
        fs::write(host.exposed("switch"), ending).unwrap();
        assert_ann_lost_by(&challenge(&host.server, "ann"), "disconnect");
    }
}

/// The ids of the processes whose command lines fit.
fn processes(pattern: &str) -> Vec<String> {
    let table = run("ps -A -ww -o pid=,args=").success();
    let rows = table.lines().filter_map(|row| row.trim().split_once(' '));
    rows.filter(|(_, line)| fits(pattern, line))
        .map(|(id, _)| id.into())
        .collect()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn want_of_memory_kills_bubblewrap_first_and_that_is_nobodys_loss() {
    let host = HostingServer::start("slots = 1\nladder = false");
    host.hand_in(&["ann"]);
    eventually("the sandbox that looks for languages has ended", || {
        host.tool("submission languages").contains("gcc")
    });
    host.hold("moves");
    let mut challenger = host.server.adapter("pentago --vs ann -- mock-bot");
    let bot = format!("sh bot.sh {}", host.exposed("moves").display());
    eventually("the bot runs", || !processes(&bot).is_empty());
    let mut sandbox = processes(&format!(
        "bwrap * {} *",
        host.exposed("moves").parent().unwrap().display()
    ));
    sandbox.push(processes(&bot).remove(0));
    let score = |id: &String| -> u32 {
        fs::read_to_string(format!("/proc/{id}/oom_score"))
            .unwrap()
            .trim()
            .parse()
            .unwrap()
    };
    assert!(score(&sandbox[0]) > score(&sandbox[1]));
    run(&format!("kill -KILL {}", sandbox[0])).success();
    challenger
        .stdout
        .until("match=1 result=aborted reason=worker-error*");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_signal_that_reaches_the_bots_just_before_the_server_is_nobodys_loss() {
    let mut host = HostingServer::start("slots = 2\nladder = false");
    host.hand_in(&["ann", "bob"]);
    host.hold("moves");
    host.create_cup("--games 2");
    host.tool("tournament start cup");
    let bot = format!("sh bot.sh {}", host.exposed("moves").display());
    for _ in 0..3 {
        host.server.await_live_match();
        eventually("both bots run", || processes(&bot).len() >= 2);
        let bots = processes(&bot).join(" ");
        run(&format!(
            "sh -c 'kill {bots}; sleep 0.002; kill {}'",
            host.server.process.id()
        ));
        host.server.process.finish().success();
        host = host.crash();
    }
    host.release("moves");
    host.await_end_of("cup");
    let matches = host.matches("");
    assert_eq!(matches.len(), 5);
    matches.iter().for_each(assert_no_fault);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_that_fails_long_after_the_servers_signal_loses() {
    let mut host = HostingServer::start("slots = 1\nladder = false");
    host.hand_in(&["ann"]);
    host.hold("moves");
    let mut eve = host
        .server
        .player("eve", "pentago vs=ann time=9000 startup=0");
    if eve.until("@start *").contains(" seat=0 ") {
        eve.send("0 0 3 1");
    }
    host.server.process.signal("TERM");
    eve.until("@end *result=win*reason=timeout*");
    host.server.process.finish().success();
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn strangers_on_a_bots_core_cost_it_nothing_and_its_own_processes_earn_it_nothing() {
    let host = HostingServer::start("slots = 0\nladder = false");
    let core = run("python3 -c 'import os; print(max(os.sched_getaffinity(0)))'").success();
    let on_the_core = |line: &str| command(&format!("taskset -c {} {line}", core.trim()));
    let mut worker = on_the_core(&format!(
        "matchline worker --slots 1 --server {}",
        host.server.address("lobby")
    ));
    worker.env("MATCHLINE_WORKER_TOKEN", host.tool("worker-token"));
    let _worker = Running::start(worker);
    let spinners = host.exposed("spinners");
    BotFolder::new(&[("bot.py", THINKER)])
        .submit(
            &host.server,
            &format!(
                "pentago --name ann -- python3 bot.py {}",
                spinners.display()
            ),
        )
        .success();
    // The bot may take 900 ms for its first move, and with a sixth of a core it takes 1,800.
    let first_move = |awaited: &str| {
        let mut guest = host.server.client();
        guest.send("@play pentago vs=ann time=900 startup=0\n0 0 3 1");
        assert_fits(&guest.until("@start *"), "* seat=0 *");
        guest.until(awaited);
    };

    fs::write(&spinners, "5").unwrap();
    first_move("@end *result=win reason=timeout*");
    fs::write(&spinners, "0").unwrap();
    let _strangers = [(); 5].map(|()| {
        Running::start(on_the_core(
            "python3 -c 'import time\nwhile time.process_time() < 10: pass'",
        ))
    });
    first_move("o*");
}
