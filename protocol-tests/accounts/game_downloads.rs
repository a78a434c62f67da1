//! What entrants get of a game's folder.

use std::fs;

use matchline_protocol_tests::{Browser, GameFolder, assert_fits, run};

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
