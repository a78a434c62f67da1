//! Bots of every kind build and play within the default caps.

use std::fs;

use matchline_protocol_tests::{
    BOT, BotFolder, Server, assert_fits, assert_no_fault, assert_plays, latest_match, log_of, root,
};

const JAVA: &str = r#"
import java.util.Scanner;

public class Bot {
    public static void main(String[] arguments) throws Exception {
        java.io.File.createTempFile("bot", null);
        Scanner input = new Scanner(System.in);
        for (int i = 0; i < 3; i++) input.next();
        while (input.hasNext()) {
            input.next();
            input.next();
            String cells = "";
            for (int y = 0; y < 6; y++) cells += input.next();
            int cell = cells.indexOf('-');
            // In all, more garbage than the cap on memory.
            for (int i = 0; i < 64; i++) garbage = new byte[1 << 20];
            System.out.println(cell % 6 + " " + cell / 6 + " 3 1");
        }
    }

    static byte[] garbage;
}
"#;

const HASKELL: &str = r#"
import System.IO

main :: IO ()
main = hSetBuffering stdout LineBuffering >> interact (unlines . moves . drop 3 . lines)

moves :: [String] -> [String]
moves [] = []
moves input = unwords (map show [cell `mod` 6, cell `div` 6, 3, 1]) : moves rest
  where
    (prompt, rest) = splitAt 8 input
    cell = length (takeWhile (/= '-') (concat (drop 2 prompt)))
"#;

const GO: &str = r#"
package main

import (
	"fmt"
	"strings"
)

func main() {
	var word string
	fmt.Scan(&word, &word, &word)
	for {
		if _, err := fmt.Scan(&word, &word); err != nil {
			return
		}
		cells := ""
		for y := 0; y < 6; y++ {
			fmt.Scan(&word)
			cells += word
		}
		cell := strings.Index(cells, "-")
		fmt.Println(cell%6, cell/6, 3, 1)
	}
}
"#;

fn start(flags: &str) -> Server {
    Server::start(&format!("--slots 1 {flags}"))
}

fn example(path: &str) -> String {
    fs::read_to_string(root().join("examples").join(path)).unwrap()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn c_python_and_shell() {
    let server = start("");
    assert_plays(
        &server,
        &[("bot.c", &example("pentago.c"))],
        "--build 'cc -O2 -o bot bot.c' -- ./bot",
    );
    assert_plays(
        &server,
        &[("bot.py", &example("pentago.py"))],
        "-- python3 bot.py",
    );
    assert_plays(&server, &[("bot.sh", BOT)], "-- sh bot.sh");
}

#[test]
#[ignore = "needs bubblewrap and make; .ci/run runs it"]
fn make_does_not_trust_a_program_that_was_uploaded() {
    let makefile = "bot: bot.c\r\n\tcc -o bot bot.c\r\n";
    let files = [
        ("Makefile", makefile),
        ("bot.c", &example("pentago.c")),
        ("bot", "\x7fELF of yesterday"),
    ];
    assert_plays(&start(""), &files, "--build make -- ./bot");
}

#[test]
#[ignore = "needs bubblewrap and javac; .ci/run runs it"]
fn java() {
    assert_plays(
        &start(""),
        &[("Bot.java", JAVA)],
        "--build 'javac Bot.java' -- java Bot",
    );
}

#[test]
#[ignore = "needs bubblewrap and ghc; .ci/run runs it"]
fn haskell() {
    assert_plays(
        &start(""),
        &[("Bot.hs", HASKELL)],
        "--build 'ghc -O -o bot Bot.hs' -- ./bot",
    );
}

#[test]
#[ignore = "needs bubblewrap and go; .ci/run runs it"]
fn go() {
    assert_plays(
        &start(""),
        &[("bot.go", GO)],
        "--build 'go build -o bot bot.go' -- ./bot",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_from_windows_is_mended_or_told_why_not() {
    let server = start("");
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let files = [
        ("make.sh", from_windows("set -e\ncp source/bot.py .\n")),
        ("start", from_windows("#!/bin/sh\nexec ./bot.py\n")),
        ("source/bot.py", from_windows(&example("pentago.py"))),
    ];
    assert_plays(
        &server,
        &files.each_ref().map(|(name, text)| (*name, &**text)),
        "--build 'sh make.sh' -- ./start",
    );
    let in_latin_1 = BotFolder::shell();
    in_latin_1.write("start", b"#!/bin/sh\r\n# caf\xe9\r\nexec sh bot.sh\r\n");
    in_latin_1
        .submit(&server, "pentago --name ann -- ./start")
        .success();
    let program = BotFolder::new(&[("bot.exe", "MZ\0\0")]);
    assert_fits(
        &program.submit_failing(&server, "pentago --name ann -- ./bot.exe"),
        "*it is a Windows program*",
    );
    program.write("bot", b"\xcf\xfa\xed\xfe");
    assert_fits(
        &program.submit_failing(&server, "pentago --name ann -- ./bot"),
        "*it is a macOS program*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_directory_bot_has_its_name_as_its_folder_and_is_tried_as_check_would() {
    let server = start("");
    let is_named =
        r#"grep -qx "$(basename "$PWD")" players || { echo "I am not in $PWD" >&2; exit 1; }"#;
    let run = example("mafia-directory/run")
        .replacen('\n', &format!("\n{is_named}\n"), 1)
        .replace('\n', "\r\n");
    BotFolder::new(&[("run", &run)])
        .submit(&server, "mafia --name ann")
        .success();
    server
        .adapter("mafia --vs ann -- python3 examples/mafia.py")
        .finish()
        .success();
    let played = latest_match(&server);
    assert_no_fault(&played);
    assert_eq!(log_of(&server, "ann", &played).trim(), "");

    for (files, advice) in [
        (
            ("run", "#!/bin/sh\n"),
            "*FAULT: ./run never wrote an answer*",
        ),
        (
            ("run", "#!/bin/sh\necho say 1\n"),
            "*write it to the file to_server*FIX: mend *",
        ),
        (("bot.py", ""), "*cannot start ./run*FIX: *.gitignore*"),
    ] {
        assert_fits(
            &BotFolder::new(&[files]).submit_failing(&server, "mafia --name ann"),
            advice,
        );
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_for_a_game_from_a_folder() {
    let server = start("--game examples/games/connect-four");
    let folder = BotFolder::new(&[("bot.py", &example("games/connect-four/house.py"))]);
    folder
        .submit(&server, "connect-four --name ann -- python3 bot.py")
        .success();
    server
        .adapter("connect-four --vs ann -- python3 examples/games/connect-four/house.py")
        .finish()
        .success();
    let played = latest_match(&server);
    assert_eq!(played["game"], "connect-four");
    assert_no_fault(&played);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_bot_has_its_match_file_in_its_trial_and_its_matches() {
    let server = start("");
    let curious = BOT.replace(
        "read -r seat",
        "read -r seat; grep players \"$MATCHLINE_MATCH\" >&2 || exit 1",
    );
    assert_plays(&server, &[("bot.sh", &curious)], "-- sh bot.sh");
    assert_fits(
        &log_of(&server, "ann", &latest_match(&server)),
        "*\"players\":[*\"guest-*",
    );
}
