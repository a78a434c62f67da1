//! What entrants get of a game's folder.

use std::fs;

use matchline_protocol_tests::{
    Browser, GameFolder, Running, Server, assert_fits, command, run, script, unzip,
};

#[test]
fn a_download_has_only_what_the_game_names_and_can_be_played() {
    let game = GameFolder::stones();
    fs::create_dir(game.path.join("maps")).unwrap();
    for file in ["strong.py", "solution.py", "maps/first"] {
        fs::copy(game.path.join("bot.py"), game.path.join(file)).unwrap();
    }
    game.edit(
        "game.toml",
        r#"house = ["python3", "bot.py"]"#,
        r#"house = ["python3", "strong.py"]"#,
    );
    game.edit(
        "game.toml",
        "default = 3",
        "secret = true\ndefault = 7 # seven",
    );
    let download = || {
        let server = game.serve();
        let archive = Browser::visitor(&server).get("/api/games/stones/archive");
        fs::write(server.path("game.tar.gz"), archive.body).unwrap();
        let scratch = server.scratch.path().display();
        let files = run(&format!("tar -xvf {scratch}/game.tar.gz -C {scratch}")).success();
        let manifest = fs::read_to_string(server.path("stones/game.toml")).unwrap();
        run(&format!("matchline game check {scratch}/stones")).success();
        (files.replace("stones/", "").replace('\n', " "), manifest)
    };
    let (files, manifest) = download();
    assert_eq!(files, "game.toml README.md bot.py referee.py ");
    assert_fits(&manifest, "*house_random = *default = 2\n*");
    assert!(
        !["7", "seven", "strong"]
            .iter()
            .any(|secret| manifest.contains(secret)),
        "{manifest}"
    );

    game.edit(
        "game.toml",
        "download = true",
        r#"download = ["maps/", "./strong.py"]"#,
    );
    let (files, manifest) = download();
    assert_eq!(
        files,
        "game.toml README.md bot.py maps/first referee.py strong.py "
    );
    assert_fits(&manifest, "*strong.py*");
    game.edit("game.toml", "maps/", "../maps");
    assert_fits(
        &run(&format!("matchline game check {}", game.shown())).failure(1),
        "*download names \"../maps\"*",
    );
}

/// Unpacks the game's kit, and runs its commands to check and to play. Returns its files.
fn try_kit(server: &Server, game: &str) -> Vec<String> {
    let visitor = Browser::visitor(server);
    let files = unzip(&visitor.get(&format!("/api/games/{game}/kit")).body);
    for (path, text) in &files {
        script(&server.path(path), text);
    }
    let kit = &visitor.get(&format!("/api/games/{game}")).json()["kit"];
    for step in ["check", "play"] {
        let words = kit[step].as_array().unwrap().iter();
        let mut matchline = command("matchline");
        matchline
            .args(words.map(|word| word.as_str().unwrap()))
            .current_dir(server.path(&format!("{game}-kit")));
        let printed = Running::start(matchline).finish().success();
        assert_eq!(printed.contains("PASS"), step == "check", "{printed}");
    }
    files.into_keys().collect()
}

#[test]
fn a_kit_has_no_more_than_the_download_and_its_commands_work() {
    let game = GameFolder::stones();
    fs::copy(game.path.join("bot.py"), game.path.join("strong.py")).unwrap();
    game.edit("game.toml", r#"3", "bot.py"]"#, r#"3", "strong.py"]"#);
    let server = game.serve();
    assert_eq!(
        try_kit(&server, "stones")
            .join(" ")
            .replace("stones-kit/", ""),
        "matchline-adapter.py my-bot/bot.py stones/README.md stones/bot.py stones/game.toml \
         stones/referee.py"
    );
    for built_in in ["pentago", "tankode", "mafia"] {
        assert_eq!(try_kit(&server, built_in).len(), 2);
    }

    game.edit("game.toml", "download = true", "");
    let server = game.serve();
    let visitor = Browser::visitor(&server);
    assert!(visitor.get("/api/games/stones").json()["kit"]["check"].is_null());
    assert_eq!(unzip(&visitor.get("/api/games/stones/kit").body).len(), 2);
}
