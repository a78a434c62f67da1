//! Handing in over HTTP, and all else that an author does on her page.

use matchline_protocol_tests::{
    BOT, BotFolder, Browser, GameFolder, HostingServer, Server, assert_fits, eventually, root,
    unzip, zip_of,
};
use serde_json::json;

use super::school::{hand_in, verdict};

const PATH: &str = "/api/bots/pentago";

fn author(server: &Server, name: &str) -> Browser {
    Browser::bearing(server, &server.new_account(name, "player"))
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_zip_file_a_form_and_the_adapter_make_the_same_version_with_no_command() {
    let hosting = HostingServer::start("slots = 1\nladder = false");
    let server = &hosting.server;
    let ann = author(server, "ann");
    let from_a_mac = [
        ("my bot/main.sh", BOT),
        ("my bot/.DS_Store", ""),
        ("__MACOSX/._main.sh", ""),
    ];
    let first = hand_in(&ann, "pentago", &from_a_mac);
    let described =
        ["version", "status", "files", "command", "left_out"].map(|key| first[key].clone());
    assert_eq!(
        json!(described),
        json!([
            1,
            "ready",
            ["main.sh"],
            "sh main.sh",
            [".DS_Store", "__MACOSX"]
        ])
    );
    assert_fits(
        first["log"].as_str().unwrap(),
        "1. Starting the bot\n*the result is*",
    );

    let form = format!(
        "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"b/main.sh\"\r\n\r\n{BOT}\r\n--x--\r\n"
    );
    let again = ann
        .with("Content-Type", "multipart/form-data; boundary=x")
        .post(PATH, form)
        .json();
    assert_eq!(
        again,
        json!({"version": 1, "status": "ready", "sha256": first["sha256"]})
    );
    let by_adapter = BotFolder::new(&[("main.sh", BOT)])
        .submit(server, "pentago --name bob")
        .success();
    assert!(
        by_adapter.contains(first["sha256"].as_str().unwrap()),
        "{by_adapter}"
    );

    let download = ann.get(&format!("{PATH}/1/archive"));
    assert_eq!(
        unzip(&download.body),
        [("ann-pentago-1/main.sh".into(), BOT.into())].into()
    );
}

#[test]
#[ignore = "needs bubblewrap and compilers; .ci/run runs it"]
fn each_compiled_preset_builds_what_it_then_runs() {
    let game = GameFolder::stones();
    let server = Server::with_config(&format!(
        "games.stones.folder = {:?}\n[hosting]\nslots = 2\nladder = false",
        game.path
    ));
    let c = "#include <stdio.h>\nint main(void) { char line[99]; \
             while (fgets(line, 99, stdin)) { puts(\"1\"); fflush(stdout); } }";
    let java = "public class Main { public static void main(String[] a) { \
                var in = new java.util.Scanner(System.in); \
                while (in.hasNextLine()) { in.nextLine(); System.out.println(1); } } }";
    let go = "package main\nimport (\"bufio\"; \"fmt\"; \"os\")\n\
              func main() { for in := bufio.NewScanner(os.Stdin); in.Scan(); { fmt.Println(1) } }";
    let haskell = "import System.IO\nmain = hSetBuffering stdout LineBuffering >> \
                   getContents >>= mapM_ (const (print 1)) . lines";
    let bots: [&[(&str, &str)]; 6] = [
        &[("main.c", c)],
        &[("main.cpp", c)],
        &[
            ("Makefile", "bot: play.c\n\tcc -o bot play.c\n"),
            ("play.c", c),
        ],
        &[("Main.java", java)],
        &[("main.go", go)],
        &[("Main.hs", haskell)],
    ];
    for (number, files) in bots.into_iter().enumerate() {
        let version = hand_in(&author(&server, &format!("s{number}")), "stones", files);
        assert_eq!(version["status"], "ready", "{version}");
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_games_run_is_the_command_of_a_hand_in_that_gives_none() {
    let game = GameFolder::stones();
    game.edit(
        "game.toml",
        "seats = 2",
        "seats = 2\nrun = ['sh', 'play.sh']",
    );
    let server = Server::start(&format!("--game {} --slots 1", game.shown()));
    let files = [
        ("main.py", ""),
        ("play.sh", "while read -r line; do echo 1; done"),
    ];
    let version = hand_in(&author(&server, "ann"), "stones", &files);
    assert_eq!(
        [&version["command"], &version["status"]],
        ["sh play.sh", "ready"]
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_author_follows_a_build_and_puts_an_earlier_version_back() {
    let hosting = HostingServer::start("slots = 1\nladder = false");
    let server = &hosting.server;
    let token = server.new_account("ann", "player");
    let ann = Browser::bearing(server, &token);
    hosting.create_cup("--deadline 2099-01-01T12:00Z");
    let page = || ann.get(PATH).json();
    let deadline = |keys: [&str; 3]| json!(keys.map(|key| page()["deadlines"][0][key].take()));
    assert_eq!(
        deadline(["deadline_ms", "version", "lack"]),
        json!([4_070_952_000_000_i64, null, "absent"])
    );

    let [builds, moves] =
        ["builds", "moves"].map(|name| hosting.exposed(name).display().to_string());
    let query = format!(
        "command=sh bot.sh {moves}&build=echo compiled >%262; while [ -e {builds} ]; do sleep 0.02; done"
    );
    let query = query.replace(' ', "+").replace('>', "%3E");
    hosting.hold("builds");
    hosting.hold("moves");
    ann.post(&format!("{PATH}?{query}"), zip_of(&[("bot.sh", BOT)]))
        .json();
    let stage = || page()["versions"][0]["progress"]["stage"].take();
    eventually("it is being built", || stage() == "build");
    assert_eq!(
        deadline(["takes_versions", "version", "lack"]),
        json!([true, null, "building"])
    );
    hosting.release("builds");
    eventually("it is in its trial", || stage() == "trial");
    assert_fits(
        page()["versions"][0]["log"].as_str().unwrap(),
        "compiled\n*",
    );
    hosting.release("moves");
    let first = verdict(&ann, "pentago");
    assert_eq!(
        hand_in(&ann, "pentago", &[("main.sh", BOT)])["in_play"],
        true
    );

    assert_eq!(
        ann.post(&format!("{PATH}/1/restore"), "").json()["version"],
        3
    );
    let third = verdict(&ann, "pentago");
    assert_eq!(
        [&third["sha256"], &third["in_play"]],
        [&first["sha256"], &json!(true)]
    );
    let restoring = server
        .adapter(&format!("pentago --name ann --token {token} --restore 2"))
        .finish();
    assert_fits(&restoring.success(), "version=4 *status=ready\n");
    assert_fits(
        &hosting.tool("submission restore pentago ann@1"),
        "version=5 *status=ready\n",
    );
    hosting.tool("tournament extend cup ann 2099-01-02T12:00Z");
    assert_eq!(
        deadline(["deadline_ms", "version", "is_extension"]),
        json!([4_071_038_400_000_i64, 5, true])
    );
    let latest_two = ann.get(&format!("{PATH}?limit=2")).json();
    assert_eq!(
        [&latest_two["versions"][0]["version"], &latest_two["next"]],
        [4, 4]
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_author_has_one_unrated_try_at_a_time() {
    let hosting = HostingServer::start("slots = 2\nladder = false");
    hosting.hand_in(&["ann", "bob"]);
    let ann = author(&hosting.server, "ann");
    let ask = |opponent: &str| ann.post(&format!("{PATH}/try?opponent={opponent}"), "");
    assert_fits(&ask("ann").error(400), "*another opponent*");
    assert_fits(&ask("cat").error(400), "*cat has no pentago bot*");
    hosting.hold("moves");
    assert_eq!(ask("bob").status, 202);
    hosting.server.await_live_match();
    assert_fits(&ask("house").error(400), "*let it end*");
    hosting.release("moves");
    eventually("it has ended", || {
        ann.get(PATH).json()["is_trying"] == false
    });
    let played = &hosting.matches("--player ann --opponent bob")[0];
    assert_eq!(ann.get(PATH).json()["latest_try"]["match"], played["match"]);
    assert_eq!(
        json!([played["rated"], played["versions"]]),
        json!([false, [1, 1]])
    );
    hosting.server.await_log("ann", &played["match"]);
    ann.get(&format!("/api/matches/{}/logs/ann", played["match"]))
        .json();
    assert_eq!(ask("house-random").status, 202);
}

#[test]
fn uploads_over_http_have_the_adapters_limits_and_a_refused_one_leaves_nothing() {
    let server = Server::with_config(
        "[hosting]\nslots = 0\nupload_megabytes = 1\ndisk_megabytes = 2\nuploads_per_hour = 5",
    );
    let ann = author(&server, "ann");
    let announced = ann.with("Content-Length", "1048577");
    assert_fits(&announced.post(PATH, "").error(413), "*may have 1 MiB*");
    let zeros = "0".repeat(3 << 20);
    let source = std::fs::read_to_string(root().join("examples/pentago.py")).unwrap();
    for (upload, cause) in [
        (zip_of(&[("main.py", &zeros)]), "*may take 2 MiB*"),
        (zip_of(&[("main.py", ""), ("../x", "")]), "*leads outside*"),
        (
            zip_of(&[("a.py", ""), ("b.py", "")]),
            "*needs a command*main.py*",
        ),
        (source.into(), "*no zip file*"),
    ] {
        assert_fits(&ann.post(PATH, upload).error(400), cause);
    }
    let no_form = ann.with("Content-Type", "multipart/form-data; boundary=x");
    assert_fits(
        &no_form.post(PATH, "--x\r\nContent-").error(400),
        "*cut short*",
    );
    assert_fits(
        &ann.post(PATH, zip_of(&[("main.py", "")])).error(429),
        "*5 times an hour*",
    );
    assert_eq!(server.tool("submission list --json").success(), "[]\n");

    let without_hosting = Server::start("");
    let refusal = author(&without_hosting, "ann").post(PATH, zip_of(&[("main.py", "")]));
    assert_fits(&refusal.error(400), "*--slots*");
}
