//! Matches of connected players that an engine sees through.

use matchline_protocol_tests::{
    AdapterKind, Browser, Proxy, again_if_frozen, assert_fits, json, objects, tee_to,
    test_both_adapters,
};
use serde_json::json;

use super::rude_game::{Evidence, bid, bidder, bidding, rude, seat};

test_both_adapters!(
    a_bot_reads_exactly_what_the_engine_wrote,
    a_cut_link_costs_no_line
);

fn a_bot_reads_exactly_what_the_engine_wrote(kind: AdapterKind) {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve().using(kind);
        let heard = server.path("heard");
        let bot = format!("{} | {}", tee_to(&heard), bidder(&game, "3"));
        let mut adapter = server.adapter(&format!(
            "rude --vs house --set rounds=200 -- sh -c '{bot}'"
        ));
        assert_fits(
            &adapter.finish().success(),
            "match=1 result=win reason=scores*",
        );
        let heard = std::fs::read_to_string(heard).unwrap();
        let rounds = format!("name?\n{}", " .# \n\n@map\ngo\n".repeat(200));
        assert!(heard.starts_with(&rounds), "{heard:?}");
        assert_eq!(
            server.tool("replay 1 --seat 0 --input").success(),
            rounds + "bye\n"
        );
    });
}

fn a_cut_link_costs_no_line(kind: AdapterKind) {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve().using(kind);
        let proxy = Proxy::to(server.address("lobby"));
        proxy.cut_after(1000);
        let arguments = format!("rude --vs house --set rounds=100 -- {}", bidder(&game, "5"));
        server
            .adapter_at(&proxy.address, &arguments)
            .finish()
            .success();
        assert!(proxy.connections() > 1);
        assert_eq!(json(&server, "/api/matches/1")["scores"], json!([500, 200]));
    });
}

#[test]
fn a_rated_match_is_stored_with_its_scores_lines_and_replay() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let mut ann = bidding(&server, &game, "ann", 7, "");
        bidding(&server, &game, "bob", 1, "").finish().success();
        ann.finish().success();
        Evidence::of(&game).assert_nothing_is_left();

        let server = server.crash();
        let played = json(&server, "/api/matches/1");
        let own = usize::from(played["players"][1] == "ann");
        assert_eq!(
            (&played["scores"][own], &played["results"][own]),
            (&json!(21), &json!("win"))
        );
        assert_eq!(played["faults"], json!([null, null]));
        assert_eq!(
            (&played["rated"], &played["has_frames"]),
            (&json!(true), &json!(false))
        );
        assert_eq!(played["settings"]["time"], json!(null));
        let csv = server.tool("matches --csv").success();
        assert!(
            csv.lines()
                .any(|row| row.contains(",ann,win,") && row.ends_with(",21")),
            "{csv}"
        );

        let replay = Browser::visitor(&server).get("/api/matches/1/replay");
        assert_eq!(
            replay.json(),
            json!({"players": played["players"], "totals": played["scores"]})
        );
        assert!(
            replay
                .header("content-disposition")
                .unwrap()
                .contains("match-1.json")
        );
        let file = server.path("replay");
        server
            .tool(&format!("replay 1 --file {}", file.display()))
            .success();
        assert_eq!(std::fs::read(file).unwrap(), replay.body);
        assert_fits(
            &server.tool("replay 1 --verify").success(),
            "*match 1 verified*",
        );
        let lines = server.tool("replay 1 --seat ann").success();
        assert_fits(
            &lines,
            "*< name?\n> bidder\n# took * ms\n<  .# \n< \n< @map\n< go\n*> 7\n*",
        );
        let again = server.tool(&format!("replay 1 --verify --game {}", game.shown()));
        assert_fits(&again.failure(1), "*cannot be run again*");
    });
}

#[test]
fn a_live_match_shows_nothing_and_has_no_clock_to_set() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let _players = seat(&server, ["ann", "bob"], "");
        let visitor = Browser::visitor(&server);
        assert_eq!(visitor.get("/api/matches/1/frames").json()["hidden"], true);
        for part in ["replay", "seats/ann", "recording"] {
            visitor.get(&format!("/api/matches/1/{part}")).error(404);
        }
        let mut client = server.client();
        client.send("@play rude room=x time=5");
        client.expect("@error *there is no setting \"time\"*");
        client.send("@play rude room=x habit=$(id)");
        client.expect("@error *a word of letters*");
        client.send("@watch 1");
        client.until("*no live picture*");
    });
}

#[test]
fn a_seat_that_the_engine_kills_is_out_and_the_others_play_on() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let mut ann = server.player("ann", "rude room=r seats=3");
        ann.send("ann");
        let mut others = [("bob", 1), ("cy", 2)]
            .map(|(name, bid)| bidding(&server, &game, name, bid, "--room r"));
        ann.until("go");
        bid(&mut ann, "-1");
        ann.until("@out reason=stopped");
        ann.expect("@end match=1 result=loss reason=scores fault=bad-reply *");
        let ends = others.each_mut().map(|adapter| adapter.finish().success());
        assert!(
            ends[0].contains("result=loss") && ends[1].contains("result=win"),
            "{ends:?}"
        );
    });
}

#[test]
fn a_seat_that_resigns_or_floods_loses_at_once() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let [mut ann, mut bob] = seat(&server, ["ann", "bob"], "");
        bob.send("@resign");
        ann.until("@end * result=win reason=resign *");
        Evidence::of(&game).assert_nothing_is_left();

        let mut cy = server.player("cy", "rude room=flood");
        let flood = format!("yes {} | head -n 9000", "x".repeat(1000));
        let _flooder = server.adapter(&format!("rude --room flood -- sh -c 'read -r _; {flood}'"));
        cy.until("name?");
        cy.send("cy");
        cy.until("@end * result=win reason=bad-reply *more than 8 MiB*");
    });
}

#[test]
fn swiss_tables_on_a_list_of_settings_rank_the_better_bots_higher() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let options = "--format swiss-tables --rounds 4 --set seats=3 --vary rounds=1,2";
        server
            .tool(&format!("tournament create cup --game rude {options}"))
            .success();
        assert_fits(
            &server.tool("tournament status cup").success(),
            "*rounds=1,2 *",
        );
        let mut adapters = [3, 1, 6, 2, 5, 4].map(|bid| {
            let mut adapter = bidding(
                &server,
                &game,
                &format!("bids{bid}"),
                bid,
                "--tournament cup",
            );
            adapter.stderr.until("*entered in cup*");
            adapter
        });
        server.tool("tournament start cup").success();
        for adapter in &mut adapters {
            adapter.finish().success();
        }
        let standings = &json(&server, "/api/tournaments/cup")["standings"];
        assert_eq!(
            (&standings[0]["name"], &standings[0]["points"]),
            (&json!("bids6"), &json!(4.0))
        );
        assert_eq!(standings[5]["name"], "bids1");
        let matches = objects(&server.tool("matches --json --player bids3").success());
        let played = matches.iter().filter(|it| it["reason"] == "scores");
        let rounds = Vec::from_iter(played.map(|it| it["settings"]["rounds"].as_str().unwrap()));
        assert_eq!(rounds, ["2", "1", "2", "1"]);
    });
}
