//! `--join`, after which commands need name no server.

use std::fs;

use matchline_protocol_tests::{
    AdapterKind, OWN_ADDRESS, Server, assert_fits, in_own_network, latest_match, run,
    test_both_adapters,
};

const PLAY: &str = "pentago --vs house-random -- mock-bot";

/// The link in the sheet of tokens of a class of one, who is called ann.
fn link_from_the_sheet(server: &Server) -> String {
    let list = server.path("class.csv");
    fs::write(&list, "name\nann\n").unwrap();
    let sheet = server.tool(&format!("player import {}", list.display()));
    let sheet = sheet.success();
    let mut cells = sheet.split([',', '\n']);
    cells.find(|cell| cell.contains("#/join/")).unwrap().into()
}

/// The link, with no name in it, that the organiser is told with a new tournament.
fn link_for_anyone(server: &Server) -> String {
    let told = server.tool("tournament create cup --game pentago --format swiss");
    told.success().split('\'').nth(1).unwrap().into()
}

#[track_caller]
fn name_that_plays(server: &Server, arguments: &str) -> String {
    server.adapter_as_typed(arguments).finish().success();
    latest_match(server)["players"][0].as_str().unwrap().into()
}

fn a_students_link_is_all_that_either_adapter_needs(kind: AdapterKind) {
    let mut server = Server::start("--private").using(kind);
    let link = link_from_the_sheet(&server);
    let joined = server
        .adapter_as_typed(&format!("--join '{link}'"))
        .finish();
    assert_fits(&joined.stderr, "*joined 127.0.0.1:* as ann*");
    assert!(!joined.stderr.contains("first use"), "{joined:?}");
    joined.success();
    let token = link.rsplit('/').next().unwrap();
    let readable = run(&format!(
        "find {} -type f -perm /077 -exec cat {{}} +",
        server.path("config").display()
    ));
    assert!(!readable.success().contains(token));

    for kind in [kind, kind.other()] {
        server.adapter_kind = kind;
        assert_eq!(name_that_plays(&server, PLAY), "ann");
        // The same token serves the plain port.
        server
            .adapter(&format!("--name ann {PLAY}"))
            .finish()
            .success();
    }
}

fn a_command_that_names_a_server_takes_nothing_from_the_joined_one(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let link = link_for_anyone(&server);
    assert_eq!(
        name_that_plays(&server, &format!("--join '{link}' --name ann {PLAY}")),
        "ann"
    );
    assert_eq!(
        name_that_plays(&server, &format!("--name bob {PLAY}")),
        "bob"
    );
    assert_fits(
        &name_that_plays(&server, &format!("--guest {PLAY}")),
        "guest-*",
    );
    let named = format!("--server {} {PLAY}", server.address("lobby"));
    assert_fits(&name_that_plays(&server, &named), "guest-*");
    let without_dashes = "pentago --vs house-random matchline bot pentago --level random";
    assert_eq!(name_that_plays(&server, without_dashes), "ann");
    let in_the_clear = server
        .adapter_as_typed(&format!("--no-tls {PLAY}"))
        .finish();
    assert_fits(&in_the_clear.failure(2), "*--server*");

    fs::write(server.path("config/joined.json"), "{").unwrap();
    assert_fits(
        &server.adapter_as_typed(PLAY).finish().failure(1),
        "*joined.json; run --join*",
    );
    name_that_plays(&server, &named);
}

fn a_link_is_taken_as_it_is_pasted_and_a_bad_one_changes_nothing(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let link = link_from_the_sheet(&server);
    let join = |link: &str| {
        server
            .adapter_as_typed(&format!("--join \"{link}\""))
            .finish()
    };
    for pasted in [
        format!(" <{link}>.\r"),
        format!("'{link}'"),
        format!("{link}/"),
        link.replace("/#/", "/?from=mail#/"),
        format!("{}.", link.rsplitn(3, '/').last().unwrap()),
        format!("{link}."),
    ] {
        join(&pasted).success();
    }
    let (without_token, token) = link.rsplit_once('/').unwrap();
    let other_certificate = link.replace(&server.fingerprint(), &"0".repeat(64));
    for (bad, status, advice) in [
        (&link[..link.len() - 1], 2, "*cut short*"),
        (&link[..60], 2, "*cut short*"),
        (&link.replace("/ann", "\n/ann"), 2, "*damaged*"),
        (
            &format!("http://box/#/signin/{token}"),
            2,
            "*no link for joining*",
        ),
        (&other_certificate, 1, "*not the one in the link*"),
        (
            &format!("{without_token}x/{token}"),
            1,
            "*not the token of this name*",
        ),
    ] {
        let told = join(bad).failure(status);
        assert_fits(&told, advice);
        assert!(!told.contains(&token[..39]), "{told}");
    }
    assert_eq!(name_that_plays(&server, PLAY), "ann");
}

#[test]
fn a_server_with_only_its_site_is_joined_by_the_full_adapter() {
    let config = "listen.off = ['lobby', 'tls']\nweb.websocket = true";
    let mut server = Server::with_config(config);
    let join = format!("--join '{}' --name ann", link_for_anyone(&server));
    server.adapter_as_typed(&join).finish().success();
    assert_eq!(name_that_plays(&server, PLAY), "ann");
    server.adapter_kind = AdapterKind::Python;
    for arguments in [&join, PLAY] {
        let told = server.adapter_as_typed(arguments).finish().failure(2);
        assert_fits(&told, "*needs the full adapter*");
    }
}

#[test]
#[ignore = "needs a network namespace; .ci/run runs it"]
fn in_own_network_with_no_router_a_link_still_names_the_servers_address() {
    in_own_network(|| {
        let server = Server::start("--bind 0.0.0.0");
        assert_fits(
            &link_for_anyone(&server),
            &format!("https://{OWN_ADDRESS}:*"),
        );
    });
}

#[test]
fn entrants_are_told_to_choose_a_name_only_where_they_can_register() {
    for (flags, join) in [("", "'http*' --name NAME"), ("--private", "'LINK'")] {
        let server = Server::start(flags);
        let created = server.tool("tournament create cup --game pentago --format swiss");
        assert_fits(&created.success(), &format!("*--join {join}\n*"));
    }
}

test_both_adapters! {
    a_students_link_is_all_that_either_adapter_needs,
    a_command_that_names_a_server_takes_nothing_from_the_joined_one,
    a_link_is_taken_as_it_is_pasted_and_a_bad_one_changes_nothing,
}
