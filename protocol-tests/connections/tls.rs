//! TLS, which is never used without verification.

use std::fs;
use std::io::Write;

use matchline_protocol_tests::{AdapterKind, Proxy, Server, assert_fits, run, test_both_adapters};

/// The address of a port that answers in plain text, as earlier releases do.
fn speaks_no_tls() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            stream.write_all(b"@hello protocol=1\n").unwrap();
            let _ = std::io::copy(&mut stream, &mut std::io::sink());
        }
    });
    address
}

fn play(server: &Server, trust: &str) -> matchline_protocol_tests::Finished {
    server
        .adapter_at(
            &server.address("tls"),
            &format!("pentago --vs house-random --tls {trust} -- mock-bot"),
        )
        .finish()
}

fn a_self_signed_certificate_is_kept_and_must_have_the_fingerprint_that_is_given(
    kind: AdapterKind,
) {
    let server = Server::start("").using(kind);
    let first = server.fingerprint();
    let server = server.crash();
    play(&server, &format!("--fingerprint {}", first.to_uppercase())).success();
    assert_fits(
        &play(&server, &format!("--fingerprint {}", "0".repeat(64))).failure(1),
        "*does not have that fingerprint*",
    );
    assert_fits(
        &server
            .adapter_at(&speaks_no_tls(), "pentago --tls -- mock-bot")
            .finish()
            .failure(1),
        "*does not speak TLS*",
    );
    let by_hand = run(&format!(
        "sh -c 'printf \"practice pentago\\nresign\\nquit\\n\" | \
         openssl s_client -quiet -connect {}'",
        server.address("tls")
    ));
    assert_fits(&by_hand.stdout, "@hello *@start *@bye\n");
}

fn configured_files_reload_on_sighup_and_plain_ports_can_be_off(kind: AdapterKind) {
    let donors = [Server::start(""), Server::start("")];
    let [first, second] = donors.each_ref().map(|donor| donor.path("data/tls.pem"));
    let live = donors[0].path("live.pem");
    fs::copy(&first, &live).unwrap();
    let config = format!(
        "listen.off = ['lobby', 'pentago', 'tankode', 'mafia', 'web']\nlog.format = 'json'\n\
         tls = {{ certificate = {live:?}, key = {live:?} }}"
    );
    let mut server = Server::with_config(&config).using(kind);
    assert_eq!(server.process.stdout.seen.matches("listening").count(), 1);
    assert_fits(
        &server.tool("serve --port 0 --log-format JSON").failure(1),
        "{*ERROR*another server*}\n",
    );
    for (contents, log, trusted) in [
        (b"broken".to_vec(), "{*keeping the old*}", &first),
        (fs::read(&second).unwrap(), "{*reloaded*}", &second),
    ] {
        fs::write(&live, contents).unwrap();
        server.process.signal("HUP");
        server.process.stderr.until(log);
        play(&server, &format!("--ca {}", trusted.display())).success();
    }
    play(&server, &format!("--ca {}", first.display())).failure(1);
}

fn a_full_server_says_so_through_tls(kind: AdapterKind) {
    let server = Server::with_config("limits.connections = 1").using(kind);
    let only_one = server.client();
    let mut adapter = server.adapter("pentago --tls --vs house-random -- mock-bot");
    adapter.stderr.until("*(server-full)*reconnecting");
    drop(only_one);
    adapter.finish().success();
}

fn a_handshake_that_reaches_the_lobby_after_its_greeting_is_made_again(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let proxy = Proxy::to(server.address("lobby"));
    proxy.hold_up_next_client();
    let game = "pentago --tls --vs house-random -- mock-bot";
    let result = server.adapter_at(&proxy.address, game).finish().success();
    assert_fits(&result, "match=1 result=*");
}

fn one_token_serves_both_ports_after_port_zero(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    server
        .adapter("pentago --vs house-random --name ann -- mock-bot")
        .finish()
        .success();
    play(
        &server,
        &format!("--name ann --fingerprint {}", server.fingerprint()),
    )
    .success();
}

#[test]
fn a_match_is_fetched_over_https_only_from_the_site_with_that_fingerprint() {
    let server = Server::with_config("web.https = true");
    let game = "pentago --name ann --vs house-random -- mock-bot";
    server.adapter(game).finish().success();
    let (site, fingerprint) = (server.address("web"), server.fingerprint());
    let replay = |flags: String| run(&format!("matchline replay 1 --verify {flags}"));

    for address in [format!("https://{site}/#/match/1"), site.clone()] {
        let verified = replay(format!("--server '{address}' --fingerprint {fingerprint}"));
        assert_fits(&verified.success(), "match 1 verified*");
    }
    run(&format!(
        "matchline play pentago --from-match 1 --as ann --server {site} --fingerprint \
         {fingerprint} -- mock-bot"
    ))
    .success();

    let other = "0".repeat(64);
    for (flags, told) in [
        (
            format!("https://{site} --fingerprint {other}"),
            "*does not have that fingerprint*",
        ),
        (
            format!("https://{site}"),
            "*Give the --fingerprint that the server prints*",
        ),
        (
            format!("http://{site} --fingerprint {fingerprint}"),
            "*begin it with https://*",
        ),
    ] {
        assert_fits(&replay(format!("--server {flags}")).failure(1), told);
    }
    assert_fits(
        &replay(format!("--fingerprint {fingerprint}")).failure(2),
        "*--server*",
    );
}

#[test]
fn a_fingerprint_is_never_dropped_for_a_site_without_https() {
    let server = Server::start("");
    let (site, fingerprint) = (speaks_no_tls(), server.fingerprint());
    let replay = run(&format!(
        "matchline replay 1 --server {site} --fingerprint {fingerprint}"
    ));
    assert_fits(&replay.failure(1), "*does not speak TLS*lists as `web`*");
}

test_both_adapters! {
    a_self_signed_certificate_is_kept_and_must_have_the_fingerprint_that_is_given,
    a_full_server_says_so_through_tls,
    a_handshake_that_reaches_the_lobby_after_its_greeting_is_made_again,
    configured_files_reload_on_sighup_and_plain_ports_can_be_off,
    one_token_serves_both_ports_after_port_zero,
}
