//! What assistants and organisers may order, and the log of it.

use matchline_protocol_tests::{Browser, Server, assert_fits};
use serde_json::{Value, json};

use super::school::School;

fn log(staff: &Browser) -> Vec<String> {
    let line = |order: &Value| {
        assert!(order["unix_ms"].as_i64().unwrap() > 1_700_000_000_000);
        let words = order["words"].as_array().unwrap().iter();
        let words: Vec<_> = words.filter_map(Value::as_str).collect();
        format!(
            "{}: {}",
            order["author"].as_str().unwrap_or("-"),
            words.join(" ")
        )
    };
    let page = staff.get("/api/console/orders").json();
    page["orders"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_assistant_extends_voids_and_replaces_a_players_token_and_no_more() {
    let school = School::open();
    let [_, ann, _, tess, olga] = school.browsers();
    let about_final = |order: Value| json!({"Tournament": ["final", order]});
    let reopen = |reopening: Value, previewed: Value| {
        about_final(json!({"Reopen": {"reopening": reopening, "previewed": previewed}}))
    };
    let id = school.last_match_of("ann");
    let extend = |name: &str| json!({"Extend": {"name": name, "until_ms": 4_070_908_800_000_i64}});
    school.server().new_account("rival", "player");
    school
        .course
        .order("create other --game duel --format gauntlet --baseline rival --hosted");
    school.course.order("enter other ann");
    school.course.order("withdraw other ann");
    let before = log(&olga);
    for order in [
        json!({"CreateTournament": {"name": "cup", "game": "duel", "format": "swiss", "options": {}}}),
        about_final(json!({"Edit": {}})),
        about_final(json!({"Clone": {"name": "again", "with_entrants": true, "changes": {}}})),
        about_final(json!({"Publish": true})),
        about_final(json!({"Enter": ["tess"]})),
        about_final(json!("EnterEveryone")),
        about_final(json!("Start")),
        about_final(json!("Next")),
        about_final(json!("Pause")),
        about_final(json!("Cancel")),
        about_final(json!("UpdateRules")),
        about_final(json!({"Withdraw": "ann"})),
        about_final(json!({"Decide": {"id": id, "losers": []}})),
        reopen(json!({"Reinstate": "ann"}), json!([])),
        json!({"Player": ["olga", "Token"]}),
        json!({"Player": ["ann", "Link"]}),
        json!({"Player": ["rival", "Token"]}),
        reopen(extend("tess"), json!([])),
        json!({"Tournament": ["other", {"Reopen": {"reopening": extend("ann"), "previewed": []}}]}),
        json!({"Player": ["base", "Token"]}),
        json!({"Player": ["newcomer", "Token"]}),
        json!({"Player": ["tess", {"Role": "organiser"}]}),
        json!({"Player": ["ann", "Kick"]}),
        json!({"Player": ["ann", "Ban"]}),
        json!({"Player": ["ann", "Unban"]}),
        json!({"Player": ["ann", "Release"]}),
        json!({"ErasePlayers": ["ann"]}),
        json!({"SetRegistration": {"open": false}}),
        json!({"PublishDisplayNames": {"are_published": true}}),
        json!({"ImportClass": {"list": "", "options": {}}}),
        json!("StartSeason"),
        json!({"Restore": {"game": "duel", "name": "ann", "number": 1}}),
        json!({"SetHostedBot": {"game": "duel", "name": "ann", "is_disabled": true}}),
        json!({"IssueWorkerToken": {"revokes_others": false}}),
    ] {
        assert_fits(&tess.order(order.clone()).error(403), "*only an organiser*");
        ann.order(order).error(403);
    }
    assert_eq!(log(&olga), before);

    let ids: Vec<_> = school
        .course
        .matches("final", "bobbin")
        .iter()
        .map(|it| it["match"].clone())
        .collect();

    for order in [
        reopen(json!({ "Void": id }), json!([id])),
        reopen(extend("bobbin"), json!(ids)),
        json!({"Player": ["ann", "Token"]}),
    ] {
        ann.order(order.clone()).error(403);
        tess.order(order).json();
    }
    olga.order(json!({"Player": ["tess", {"Role": "player"}]}))
        .json();
    tess.get("/api/console/orders").error(403);

    let School { course, tokens } = school;
    let course = course.restart();
    assert_eq!(
        log(&Browser::bearing(&course.server, &tokens[3]))[..5],
        [
            "olga: player role tess player",
            "tess: player token ann",
            "tess: tournament extend final bobbin 2099-01-01T00:00:00Z",
            &format!("tess: tournament void final {id}"),
            "-: tournament withdraw other ann",
        ]
    );
}

#[test]
fn staff_are_entered_only_by_name_and_a_typing_slip_registers_no_player() {
    let server = Server::start("");
    assert_fits(
        &server.tool("player role ann player").failure(1),
        "*ann is not registered*",
    );
    assert_fits(
        &server.tool("player role tess Assistant").success(),
        "tess is registered*",
    );
    server.new_account("ann", "player");
    server
        .tool("tournament create cup --game pentago --format swiss")
        .success();
    assert_fits(
        &server.tool("tournament enter cup --everyone").success(),
        "Entered: ann.\n*",
    );
    assert_fits(
        &server.tool("tournament enter cup tess").success(),
        "Entered: tess.\n*",
    );
    assert_fits(
        &server.tool("player erase tess").failure(1),
        "*player role tess player*",
    );
}
