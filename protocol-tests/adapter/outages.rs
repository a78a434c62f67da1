//! The adapter against a server that is frozen or full, and when it is frozen itself.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use matchline_protocol_tests::{
    AdapterKind, Running, assert_fits, command, eventually, script, test_both_adapters,
};
use tempfile::tempdir;

/// One connection to a server that the test plays itself.
struct ScriptedServer(BufReader<TcpStream>);

impl ScriptedServer {
    fn accept(listener: &TcpListener) -> Self {
        let mut accepted = None;
        eventually("the adapter dialled", || {
            accepted = listener.accept().ok();
            accepted.is_some()
        });
        let (socket, _) = accepted.unwrap();
        socket.set_nonblocking(false).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        Self(BufReader::new(socket))
    }

    fn send(&mut self, lines: &str) {
        writeln!(self.0.get_mut(), "{lines}").unwrap();
    }

    fn until(&mut self, start: &str) {
        let found = (&mut self.0)
            .lines()
            .any(|line| line.unwrap().starts_with(start));
        assert!(found, "the adapter closed before it sent {start}");
    }
}

/// An adapter whose connection has just broken in a match, with a grace of one second.
fn cut_off_adapter(kind: AdapterKind) -> (Running, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    let adapter = Running::start(command(&format!(
        "{} pentago --server {address} -- mock-bot",
        kind.program()
    )));
    let mut first = ScriptedServer::accept(&listener);
    first.send("@hello protocol=1");
    first.until("@resumable");
    first.send("@ok secret=s grace=1000\n@ping id=1 got=0");
    first.until("@play");
    first.send("@ok\n@start match=1");
    (adapter, listener)
}

fn assert_resumes(mut adapter: Running, listener: &TcpListener) {
    let mut second = ScriptedServer::accept(listener);
    second.send("@hello protocol=1");
    second.until("@resume s 2");
    second.send("@ok got=1\n@end match=1 result=win");
    assert_eq!(adapter.finish().success(), "match=1 result=win\n");
}

fn a_frozen_server_is_waited_for_past_its_grace(kind: AdapterKind) {
    let (mut adapter, listener) = cut_off_adapter(kind);
    adapter
        .stderr
        .until("*accepts connections but does not answer; waiting*");
    assert_resumes(adapter, &listener);
}

fn a_server_that_is_too_full_to_greet_is_dialled_again(kind: AdapterKind) {
    let (adapter, listener) = cut_off_adapter(kind);
    ScriptedServer::accept(&listener).send("@error code=server-full text=full");
    assert_resumes(adapter, &listener);
}

fn a_connection_that_stays_silent_does_not_keep_the_adapter_from_another(kind: AdapterKind) {
    let (adapter, listener) = cut_off_adapter(kind);
    let _silent = ScriptedServer::accept(&listener);
    assert_resumes(adapter, &listener);
}

fn a_session_that_is_gone_or_a_closed_port_ends_the_wait(kind: AdapterKind) {
    let (mut adapter, listener) = cut_off_adapter(kind);
    let mut second = ScriptedServer::accept(&listener);
    second.send("@hello protocol=1");
    second.until("@resume");
    second.send("@error code=no-session");
    adapter.stderr.until("*match 1 was cut off*");

    let (mut adapter, listener) = cut_off_adapter(kind);
    drop(listener);
    adapter.stderr.until("*match 1 was cut off*");
}

#[test]
fn a_freeze_of_the_tool_is_not_counted_against_a_run() {
    let scratch = tempdir().unwrap();
    let started = scratch.path().join("ann/started");
    script(
        &scratch.path().join("ann/run"),
        "#!/bin/sh\ntouch started\nuntil [ -e gate ]; do sleep 0.05; done\n",
    );
    let line = format!(
        "matchline play mafia {} --seats 6 --set rounds=2 --set time=60000 --run-timeout 3s",
        scratch.path().display()
    );
    let mut play = Running::start(command(&line));
    eventually("the run began", || started.exists());
    play.signal("STOP");
    // The freeze is the test's input, and must outlast the limit.
    std::thread::sleep(Duration::from_secs(4));
    play.signal("CONT");
    std::thread::sleep(Duration::from_millis(200));
    fs::write(scratch.path().join("ann/gate"), "").unwrap();
    let played = play.finish();
    assert!(
        !played.stderr.contains("took more than"),
        "{}",
        played.stderr
    );
    assert_fits(&played.success(), "*Night 0*");
}

test_both_adapters! {
    a_connection_that_stays_silent_does_not_keep_the_adapter_from_another,
    a_frozen_server_is_waited_for_past_its_grace,
    a_server_that_is_too_full_to_greet_is_dialled_again,
    a_session_that_is_gone_or_a_closed_port_ends_the_wait,
}
