//! What a bot may learn of its match besides the game's lines.

use std::fs;
use std::path::Path;

use matchline_protocol_tests::{Server, objects, run};
use serde_json::json;

/// Copies its match file to `notes` after its first line, and again when its input has ended.
fn bot_that_copies_its_match_file(notes: &Path) -> String {
    let note = format!("cat $MATCHLINE_MATCH >> {}", notes.display());
    format!("read first; {note}; mock-bot; {note}")
}

#[test]
fn a_bot_learns_its_opponent_and_then_its_result_online_and_locally() {
    let server = Server::start("");
    let notes = server.path("notes");
    let bot = bot_that_copies_its_match_file(&notes);
    let options = "--set time=9000 --linger 60s";
    let online = server
        .adapter(&format!(
            "pentago --name ann --vs house {options} -- sh -c '{bot}'"
        ))
        .finish();
    assert!(online.success().contains("result=loss"));
    run(&format!(
        "matchline play pentago {options} ann '{bot}' house-strong house"
    ))
    .success();
    let notes = objects(&fs::read_to_string(notes).unwrap());
    let results: Vec<_> = notes.iter().map(|note| note["result"].as_str()).collect();
    assert_eq!(results, [None, Some("loss"), None, Some("loss")]);
    for note in &notes {
        assert_eq!(note["players"], json!(["ann", "house-strong"]));
        assert_eq!(
            (&note["seat"], &note["settings"]["time"]),
            (&json!(0), &json!("9000"))
        );
    }
}
