//! TLS that nobody has asked for, and a certificate that nobody has named.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;

use matchline_protocol_tests::{
    AdapterKind, OWN_ADDRESS, Proxy, Running, Server, assert_fits, command, eventually,
    in_own_network, test_both_adapters,
};

const PLAY: &str = "pentago --name ann --vs house-random -- mock-bot";

/// Gives the server another self-signed certificate, and returns its fingerprint.
fn change_certificate(server: &mut Server) -> String {
    let donor = Server::start("");
    fs::copy(donor.path("data/tls.pem"), server.path("data/tls.pem")).unwrap();
    server.process.signal("HUP");
    server.process.stderr.until("*reloaded the certificate*");
    donor.fingerprint()
}

fn the_first_certificate_is_remembered_and_a_changed_one_is_refused(kind: AdapterKind) {
    let mut server = Server::start("").using(kind);
    let play = |server: &Server, trust: &str| {
        let arguments = format!("--tls {trust} {PLAY}");
        server
            .adapter_at(&server.address("tls"), &arguments)
            .finish()
    };
    let first = play(&server, "");
    let notice = format!("*first use*{}*", server.fingerprint());
    assert_fits(&first.stderr, &notice);
    first.success();

    server.adapter_kind = kind.other();
    assert_eq!(play(&server, "").stderr, "");
    let changed = change_certificate(&mut server);
    for kind in [kind, kind.other()] {
        server.adapter_kind = kind;
        assert_fits(
            &play(&server, "").failure(1),
            "*certificate has changed*give it once with --fingerprint*",
        );
    }
    server.adapter_kind = kind;
    // An impostor's own page would offer such a link.
    let address = server.address("tls");
    let (host, port) = address.split_once(':').unwrap();
    let join = format!("--join 'http://{host}/#/join/{port}/{changed}/ann'");
    let joined = server.adapter_as_typed(&join).finish();
    assert_fits(&joined.failure(1), "*certificate has changed*");
    let confirmed = format!("{join} --fingerprint {changed}");
    server.adapter_as_typed(&confirmed).finish().success();
    play(&server, "").success();
}

fn a_certificate_is_remembered_whichever_port_it_came_by(kind: AdapterKind) {
    let mut server = Server::start("").using(kind);
    let fingerprint = format!("--fingerprint {}", server.fingerprint());
    let play = |server: &Server, listener, flags: &str| {
        let arguments = format!("{flags} {PLAY}");
        server
            .adapter_at(&server.address(listener), &arguments)
            .finish()
    };
    play(&server, "tls", "--tls").success();
    // Neither registers the name again, so both have found its token.
    play(&server, "tls", &fingerprint).success();
    play(&server, "lobby", "--tls").success();
    change_certificate(&mut server);
    assert_fits(&play(&server, "lobby", "--tls").failure(1), "*has changed*");
}

fn an_impostor_during_an_outage_is_told_nothing_and_costs_nothing(kind: AdapterKind) {
    let [server, impostor] = [(); 2].map(|()| Server::start("").using(kind));
    let proxy = Proxy::to(server.address("lobby"));
    let mut bob = server.player("bob", "pentago room=r");
    let mut adapter = server.adapter_at(&proxy.address, "--tls pentago --room r -- mock-bot");
    bob.until("@start *");
    let before = proxy.connections();
    proxy.retarget(impostor.address("lobby"));
    proxy.go_silent();
    eventually("it has dialled again and again", || {
        proxy.connections() > before + 2
    });
    proxy.retarget(server.address("lobby"));
    bob.send("@resign");
    assert_fits(&adapter.finish().success(), "*result=win reason=resign*");
}

fn a_certificate_with_an_authority_may_be_renewed_but_not_replaced_by_one_without(
    kind: AdapterKind,
) {
    let mut server = Server::start("").using(kind);
    let authority = server.path("authority.pem");
    let play = |server: &Server| {
        let system = format!("env SSL_CERT_FILE={}", authority.display());
        server
            .adapter_under(&system, &format!("--tls {PLAY}"))
            .finish()
    };
    for _ in 0..2 {
        fs::copy(server.path("data/tls.pem"), &authority).unwrap();
        let played = play(&server);
        assert!(!played.stderr.contains("first use"), "{played:?}");
        played.success();
        change_certificate(&mut server);
    }
    assert_fits(&play(&server).failure(1), "*certificate has changed*");
}

fn a_certificate_that_cannot_be_remembered_must_be_named(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    fs::write(server.path("config"), "a file, and so no folder").unwrap();
    let play = |trust: &str| {
        let arguments = format!("{trust} pentago --vs house-random -- mock-bot");
        server.adapter(&arguments).finish()
    };
    play("--tls").failure(1);
    play(&format!("--fingerprint {}", server.fingerprint())).success();
}

/// What a client sends to one who only poses as a server, on another machine and in plain text.
fn overheard(start_client: impl FnOnce(&str) -> Running) -> String {
    let listener = TcpListener::bind((OWN_ADDRESS, 0)).unwrap();
    let _client = start_client(&listener.local_addr().unwrap().to_string());
    let (mut stream, _) = listener.accept().unwrap();
    stream.write_all(b"@hello protocol=1\n").unwrap();
    stream.shutdown(std::net::Shutdown::Write).unwrap();
    let mut heard = Vec::new();
    let _ = stream.read_to_end(&mut heard);
    String::from_utf8_lossy(&heard).into()
}

fn in_own_network_a_token_crosses_in_the_clear_only_when_asked(kind: AdapterKind) {
    in_own_network(|| {
        let server = Server::start(&format!("--bind {OWN_ADDRESS}")).using(kind);
        let played = server.adapter(PLAY).finish();
        assert_fits(&played.stderr, &format!("*{}*", server.fingerprint()));
        played.success();
        server
            .adapter(&format!("--no-tls {PLAY}"))
            .finish()
            .success();

        let hears_token = |flag: &str| {
            let arguments = format!("{flag} --name ann --token secret");
            overheard(|address| server.adapter_at(address, &arguments)).contains("secret")
        };
        assert_eq!(["", "--no-tls"].map(hears_token), [false, true]);
    });
}

#[test]
#[ignore = "needs a network namespace and bubblewrap; .ci/run runs it"]
fn in_own_network_a_worker_uses_tls_and_refuses_a_changed_certificate() {
    in_own_network(|| {
        let mut server = Server::start(&format!("--bind {OWN_ADDRESS} --slots 0"));
        let token = server.tool("worker-token").success();
        let (lobby, config) = (server.address("lobby"), server.path("config"));
        let worker = |address: &str, flag: &str| {
            // Root would run bots as `nobody`, which a namespace does not have.
            let mut worker = command(&format!(
                "unshare --map-user=1000 --map-group=1000 matchline worker --slots 1 --server \
                 {address} {flag}"
            ));
            worker.env("MATCHLINE_WORKER_TOKEN", &token);
            worker.env("MATCHLINE_CONFIG_DIR", &config);
            Running::start(worker)
        };
        let mut first = worker(&lobby, "");
        first.stderr.until("*connected*");
        let notice = format!("*first use*{}*", server.fingerprint());
        assert_fits(&first.stderr.seen, &notice);
        assert!(
            !first.stderr.seen.contains("ERROR"),
            "{}",
            first.stderr.seen
        );
        drop(first);
        change_certificate(&mut server);
        assert_fits(
            &worker(&lobby, "").finish().failure(1),
            "*certificate has changed*",
        );
        let hears_token = |flag| overheard(|address| worker(address, flag)).contains(token.trim());
        assert_eq!(["", "--no-tls"].map(hears_token), [false, true]);
    });
}

test_both_adapters! {
    a_certificate_is_remembered_whichever_port_it_came_by,
    an_impostor_during_an_outage_is_told_nothing_and_costs_nothing,
    the_first_certificate_is_remembered_and_a_changed_one_is_refused,
    a_certificate_with_an_authority_may_be_renewed_but_not_replaced_by_one_without,
    a_certificate_that_cannot_be_remembered_must_be_named,
    #[ignore = "needs a network namespace; .ci/run runs it"]
    in_own_network_a_token_crosses_in_the_clear_only_when_asked,
}
