//! A course whose game is one of chance, and whose marks a test can work out from the seeds.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use matchline_protocol_tests::{
    BotFolder, Finished, GameFolder, Server, eventually, json, objects, run,
};
use serde_json::Value;
use tempfile::TempDir;

/// The guess that is nearer to the seed's last three digits wins. The seed is in every part of the
/// match, so that a test finds any part that is shown.
const REFEREE: &str = "deal = 'deal ' + opening['seed']
number = int(opening['seed'][-3:])
say(send={seat: [deal] for seat in '01'}, ask={seat: {} for seat in '01'},
    log=[deal], secret=[deal], frames=[{'text': deal}])
replies = hear()
scores = [-abs(int(replies[seat]['lines'][0]) - number) for seat in '01']
say(end={'scores': scores, 'reason': 's' + opening['seed'], 'text': deal, 'roles': [deal] * 2})";

/// Guesses its first argument, but not while the file that its second names exists.
const BOT: &str = r#"
while read -r deal; do
    echo "$deal" >&2
    while [ -e "$2" ]; do sleep 0.02; done
    if [ "$1" = nonsense ]; then exit 1; fi
    if [ "$1" = right ]; then echo "${deal#deal }" | tail -c 4; else echo "$1"; fi
done
"#;

/// The baseline guesses 1001, so this wins the deals up to 500, from either seat.
pub const LOW: &str = "0";
/// This wins every deal.
pub const RIGHT: &str = "right";
pub const FAR_AHEAD: &str = "2099-01-01T12:00Z";

pub struct Course {
    pub server: Server,
    game: GameFolder,
    /// A folder that bots can read.
    exposed: TempDir,
}

pub fn game_of_chance() -> GameFolder {
    GameFolder::duel("seats = 2\ntime = 600000", REFEREE)
}

impl Course {
    /// A server that has the baseline `base`, and a version of each student's that guesses low.
    pub fn with_students(students: &[&str]) -> Self {
        let game = game_of_chance();
        let exposed = TempDir::new().unwrap();
        fs::set_permissions(exposed.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let server = Server::with_config(&format!(
            "games.duel.folder = {:?}\n[hosting]\nslots = 2\nladder = false\nexpose = [{:?}]",
            game.path,
            exposed.path()
        ));
        let course = Self {
            server,
            game,
            exposed,
        };
        course.add_baseline("base");
        for student in students {
            course.hand_in(student, LOW);
        }
        course
    }

    /// Kills the server, and starts another once that time has passed.
    pub fn stop_until(mut self, time: SystemTime) -> Self {
        self.server.process.kill();
        eventually("the time has passed", || time.elapsed().is_ok());
        self.restart()
    }

    pub fn restart_with(self, flags: &str) -> Self {
        let flags = format!(
            "--config {} {flags}",
            self.server.path("matchline.toml").display()
        );
        Self {
            server: self.server.crash_and_start_with(&flags),
            game: self.game,
            exposed: self.exposed,
        }
    }

    pub fn restart(self) -> Self {
        self.restart_with("")
    }

    pub fn add_baseline(&self, name: &str) {
        let folder = BotFolder::new(&[("bot.sh", BOT)]);
        let folder_path = folder.path("");
        let data = self.server.path("data");
        run(&format!(
            "matchline submission add duel {name} {} --baseline --data {} -- sh bot.sh 1001",
            folder_path.display(),
            data.display()
        ))
        .success();
    }

    /// Registers a student who hands in nothing that passes.
    pub fn register(&self, name: &str) {
        self.try_handing_in(name, "nonsense").failure(1);
    }

    /// Hands in a new version with the adapter, and returns what its author is told.
    #[track_caller]
    pub fn hand_in(&self, name: &str, guess: &str) -> String {
        let verdict = self.try_handing_in(name, guess);
        assert_eq!(verdict.code, Some(0), "{verdict:?}");
        verdict.stderr
    }

    pub fn try_handing_in(&self, name: &str, guess: &str) -> Finished {
        let earlier_versions = self.tool("submission list --json");
        let hold = self.exposed.path().join("hold");
        BotFolder::new(&[("bot.sh", BOT), ("new", &earlier_versions)]).submit(
            &self.server,
            &format!("duel --name {name} -- sh bot.sh {guess} {}", hold.display()),
        )
    }

    pub fn hold_moves(&self) {
        fs::write(self.exposed.path().join("hold"), "").unwrap();
    }

    pub fn release_moves(&self) {
        fs::remove_file(self.exposed.path().join("hold")).unwrap();
    }

    #[track_caller]
    pub fn tool(&self, arguments: &str) -> String {
        self.server.tool(arguments).success()
    }

    /// Runs `matchline tournament`.
    #[track_caller]
    pub fn order(&self, arguments: &str) -> String {
        self.tool(&format!("tournament {arguments}"))
    }

    /// As [`Self::announce_privately`], and published, so that only a seal hides anything of it.
    #[track_caller]
    pub fn announce(&self, tournament: &str, options: &str) {
        self.announce_privately(tournament, options);
        self.order(&format!("publish {tournament}"));
    }

    /// Creates a gauntlet against `base`, and enters everyone.
    #[track_caller]
    pub fn announce_privately(&self, tournament: &str, options: &str) {
        self.order(&format!(
            "create {tournament} --game duel --format gauntlet --baseline base --hosted {options}"
        ));
        self.order(&format!("enter {tournament} --everyone"));
    }

    #[track_caller]
    pub fn play(&self, tournament: &str) {
        self.order(&format!("start {tournament}"));
        self.await_end_of(tournament);
    }

    #[track_caller]
    pub fn await_end_of(&self, tournament: &str) {
        self.server.await_status(tournament, "is finished");
    }

    pub fn report(&self, tournament: &str) -> Value {
        json(&self.server, &format!("/api/tournaments/{tournament}"))
    }

    /// A player's matches that count, the oldest first.
    pub fn matches(&self, tournament: &str, player: &str) -> Vec<Value> {
        let listing = format!("matches --json --tournament {tournament} --player {player}");
        let mut matches = objects(&self.tool(&listing));
        matches.retain(|played| played["void"] == false);
        matches.sort_by_key(|played| played["match"].as_u64());
        matches
    }

    pub fn seeds(&self, tournament: &str, player: &str) -> BTreeSet<String> {
        self.matches(tournament, player).iter().map(seed).collect()
    }

    pub fn standing(&self, tournament: &str, player: &str) -> Value {
        let standings = self.order(&format!("standings {tournament} --json"));
        let rows: Vec<Value> = serde_json::from_str(&standings).unwrap();
        let row = rows.into_iter().find(|row| row["name"] == player);
        row.unwrap_or_else(|| panic!("{player} is not in {standings}"))
    }

    pub fn points(&self, tournament: &str, player: &str) -> f64 {
        self.standing(tournament, player)["points"]
            .as_f64()
            .unwrap()
    }
}

pub fn seed(played: &Value) -> String {
    played["seed"].as_str().unwrap().into()
}

/// The points of a low guess against the baseline, with each deal played from both seats.
pub fn points_of_low_guess(seeds: &BTreeSet<String>) -> f64 {
    let is_won = |seed: &&String| seed.parse::<u64>().unwrap() % 1000 <= 500;
    2.0 * seeds.iter().filter(is_won).count() as f64
}
