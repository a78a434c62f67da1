//! Local play of games from folders, beside other programs that do the same job.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::comparison::{RUNS, compare, median};
use crate::target::program;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const STOCKFISH: &str = "/usr/games/stockfish";
const HALITE_GAMES: u32 = 4;
const HALITE_MANIFEST: &str = r#"
name = "halite"
summary = "A benchmark"
seats = 2

[engine]
command = ["{folder}/halite", "-q", "-s", "{seed}", "-d", "30 30", ["{bot}"]]
result = ["sh", "-c", "tail -n 4 | head -n 2 | while read -r _ rank _; do printf -- '-%s ' $rank; done; echo"]
replay = "*.hlt"
"#;

/// How many seconds a command takes. It runs in a scratch folder, and must succeed.
fn seconds(command: &mut Command) -> Result<f64> {
    let scratch = TempDir::new()?;
    let start = Instant::now();
    let output = command.current_dir(scratch.path()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?}: {said}");
    Ok(start.elapsed().as_secs_f64())
}

/// A series of one bot against itself, one game at a time.
fn series(matchline: &Path, game: &Path, bot: &str, games: u32) -> Command {
    let mut play = Command::new(matchline);
    play.arg("play").arg(game).args(["a", bot, "b", bot]);
    play.args(["--games", &games.to_string()]);
    play
}

fn example(checkout: &Path, game: &str) -> PathBuf {
    checkout.join("examples/games").join(game)
}

/// `other` is another checkout of Matchline, with a release build.
pub async fn connect_four(other: Option<&Path>) -> Result<()> {
    const GAMES: u32 = 200;
    let rate = |matchline: &Path, checkout: &Path| {
        let mut play = series(
            matchline,
            &example(checkout, "connect-four"),
            "house",
            GAMES,
        );
        Ok(f64::from(GAMES) / seconds(&mut play)?)
    };
    let own = || rate(&program("matchline")?, REPOSITORY.as_ref());
    let Some(other) = other else {
        let rate = median((0..RUNS).map(|_| own()).collect::<Result<_>>()?);
        println!("Connect Four games/s: {rate:.0}");
        return Ok(());
    };
    compare(
        "Connect Four games/s: this checkout, the other",
        async || own(),
        async || rate(&other.join("target/release/matchline"), other),
    )
    .await
}

/// `fastchess` lies at the top of its checkout, in which its tests' random mover is built too.
pub async fn chess(fastchess: &Path) -> Result<()> {
    let mover = fastchess.with_file_name("app/tests/mock/engine/random_mover");
    let mover = mover.to_str().context("the path is not UTF-8")?;
    for (title, engine, games, bank_ms) in [
        ("100 games of random movers", mover, 100, 60_000),
        ("40 games of Stockfish at 200 ms", STOCKFISH, 40, 200),
    ] {
        ensure!(Path::new(engine).exists(), "there is no {engine}");
        let own = async || {
            let chess = example(REPOSITORY.as_ref(), "chess");
            let mut play = series(&program("matchline")?, &chess, engine, games);
            seconds(play.args(["--set", "delay=0", "--set", &format!("time={bank_ms}")]))
        };
        let theirs = async || {
            let mut play = Command::new(fastchess);
            for name in ["name=a", "name=b"] {
                play.args(["-engine", &format!("cmd={engine}"), name]);
            }
            play.args(["-each", &format!("tc={}", f64::from(bank_ms) / 1000.0)]);
            seconds(play.args(["-rounds", &(games / 2).to_string(), "-concurrency", "1"]))
        };
        compare(
            &format!("seconds for {title}: play, fastchess"),
            own,
            theirs,
        )
        .await?;
    }
    Ok(())
}

/// `folder` has Halite I's program `halite`, and its Python starter kit.
pub async fn halite(folder: &Path) -> Result<()> {
    let game = TempDir::new()?;
    let engine = game.path().join("halite");
    std::fs::copy(folder.join("halite"), &engine).context("cannot copy the program halite")?;
    std::fs::write(game.path().join("game.toml"), HALITE_MANIFEST)?;
    let bot = format!("python3 {}", folder.join("RandomBot.py").display());
    let own = async || {
        let matchline = program("matchline")?;
        seconds(&mut series(&matchline, game.path(), &bot, HALITE_GAMES))
    };
    let alone = async || {
        let play = |_| seconds(Command::new(&engine).args(["-q", "-d", "30 30", &bot, &bot]));
        (0..HALITE_GAMES).map(play).sum()
    };
    compare(
        "seconds for four games of Halite: play, its engine alone",
        own,
        alone,
    )
    .await
}
