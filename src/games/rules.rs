//! A game together with checked settings.

use std::sync::Arc;

use parking_lot::Mutex;

use super::settings_reader::CanonicalSettings;
use super::time_control::{DAY_MS, TimeControl};
use super::{Draft, Game, ProgramKind, Reuse, SettingError, Settings, SettingsReader, Setup};

/// Most matches are played on a game's defaults, so those rules are built once.
static DEFAULT_RULES: Mutex<Vec<Arc<Rules>>> = Mutex::new(Vec::new());

pub struct Rules {
    pub game: &'static Game,
    /// The game's `rules_version`, or an older one for a stored match.
    pub version: u32,
    pub seats: usize,
    /// All zero in a game that has no clock.
    pub clock: TimeControl,
    /// The seed that a player chose.
    pub seed: Option<u64>,
    /// The settings that anyone may see, defaults included, each in its one canonical spelling.
    pub public: Settings,
    pub secret: Settings,
    pub setup: Box<dyn Setup>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum StoredRulesError {
    #[error("it was played under newer rules; use a newer Matchline")]
    Newer,
    #[error(transparent)]
    Setting(#[from] SettingError),
}

impl Rules {
    /// The game's current rules.
    pub fn new(game: &'static Game, settings: Settings) -> Result<Self, SettingError> {
        Self::build(game, settings, game.rules_version)
    }

    /// As [`Self::new`], for rules that a room or a match holds.
    pub fn shared(game: &'static Game, settings: Settings) -> Result<Arc<Self>, SettingError> {
        if !settings.is_empty() {
            return Self::new(game, settings).map(Arc::new);
        }
        let mut known = DEFAULT_RULES.lock();
        if let Some(rules) = known.iter().find(|rules| std::ptr::eq(rules.game, game)) {
            return Ok(rules.clone());
        }
        let rules = Arc::new(Self::new(game, settings)?);
        known.push(rules.clone());
        Ok(rules)
    }

    /// The rules that a stored match was played by.
    pub fn stored(
        game: &'static Game,
        settings: Settings,
        version: u32,
    ) -> Result<Self, StoredRulesError> {
        if version > game.rules_version {
            return Err(StoredRulesError::Newer);
        }
        Ok(Self::build(game, settings, version)?)
    }

    fn build(game: &'static Game, settings: Settings, version: u32) -> Result<Self, SettingError> {
        let parsed = ParsedSettings::parse(game, settings, version)?;
        let setup = parsed.draft.build(&parsed.reader)?;
        let CanonicalSettings { public, secret } = parsed.reader.finish()?;
        Ok(Self {
            game,
            version,
            seats: parsed.seats,
            clock: parsed.clock,
            seed: parsed.seed,
            public,
            secret,
            setup,
        })
    }

    pub fn reuse(&self) -> Reuse {
        match self.setup.program().map(|program| &program.kind) {
            Some(ProgramKind::Referee { reuse, .. }) => *reuse,
            _ => Reuse::Nothing,
        }
    }

    /// The same rules for another number of players.
    pub fn with_seats(&self, seats: usize) -> Result<Self, SettingError> {
        let mut settings = self.public.overlaid(&self.secret);
        settings.set("seats", seats);
        Self::new(self.game, settings)
    }

    /// The first public setting in `named` that would change these rules. It builds nothing, and so
    /// is cheap.
    pub fn conflict(&self, named: &Settings) -> Option<String> {
        let is_secret = |key: &str| key == "seed" || self.game.secret_settings.contains(&key);
        let (key, _) = named
            .iter()
            .find(|(key, value)| !is_secret(key) && !self.already_has(key, value))?;
        Some(key.to_owned())
    }

    /// Whether `value` is some spelling of the public setting `key`.
    fn already_has(&self, key: &str, value: &str) -> bool {
        if self.public.value(key) == Some(value) {
            return true;
        }
        let mut changed = self.public.clone();
        changed.set(key, value);
        ParsedSettings::parse(self.game, changed, self.version)
            .and_then(|parsed| parsed.reader.finish())
            .is_ok_and(|canonical| canonical.public == self.public)
    }
}

/// Settings as typed values, before the game has done any costly work with them.
struct ParsedSettings {
    reader: SettingsReader,
    seats: usize,
    clock: TimeControl,
    seed: Option<u64>,
    draft: Box<dyn Draft>,
}

impl ParsedSettings {
    fn parse(game: &Game, settings: Settings, version: u32) -> Result<Self, SettingError> {
        let mut reader = SettingsReader::new(settings, version);
        let seats = reader.number("seats", *game.seats.start(), game.seats.clone())?;
        let clock = match game.clock {
            Some(default) => read_clock(&mut reader, default)?,
            None => TimeControl::default(),
        };
        let seed = reader
            .secret("seed")
            .map_err(|_| reader.refuse("seed", "give a whole number below 2^64"))?;
        let draft = game.source.configure(&mut reader, seats)?;
        Ok(Self {
            reader,
            seats,
            clock,
            seed,
            draft,
        })
    }
}

fn read_clock(
    reader: &mut SettingsReader,
    default: TimeControl,
) -> Result<TimeControl, SettingError> {
    let clock = TimeControl {
        time_ms: reader.number("time", default.time_ms, 0..=DAY_MS)?,
        delay_ms: reader.number("delay", default.delay_ms, 0..=DAY_MS)?,
        startup_ms: reader.number("startup", default.startup_ms, 0..=DAY_MS)?,
        increment_ms: reader.number("increment", default.increment_ms, 0..=DAY_MS)?,
        lag_ms: 0,
    };
    if clock.increment_ms == 0 && default.increment_ms == 0 {
        reader.leave_unsaid("increment");
    }
    if clock.time_ms == 0 && clock.delay_ms == 0 {
        let why = "with no delay either, nobody could answer; raise one of them";
        return Err(reader.refuse("time", why));
    }
    Ok(clock)
}

#[cfg(test)]
mod tests {
    use super::super::test_matches::{self, players, try_rules};
    use super::super::{BuiltInSource, Table, Tooling, pentago};
    use super::*;

    const SOURCE: BuiltInSource = BuiltInSource {
        help: String::new,
        starter: None,
        configure: |settings, seats| pentago::GAME.source.configure(settings, seats),
        house_bot: |_, _| panic!("these games are never played by the house"),
    };

    const PLAIN: Game = Game {
        rules_version: 1,
        source: &SOURCE,
        line_bytes: None,
        name: "plain",
        summary: "",
        seats: 2..=2,
        clock: Some(TimeControl::new(1000, 0)),
        blank_answers: false,
        early_line_warning: None,
        hides_live_matches: false,
        forbidden_names: &[],
        secret_settings: &[],
        tooling: Tooling {
            ..pentago::GAME.tooling
        },
    };

    /// Pentago, but from its second version on the first two moves are drawn by lot.
    static REVISED: Game = Game {
        rules_version: 2,
        source: &BuiltInSource {
            configure: |settings, seats| {
                let opening = if settings.rules_version() >= 2 {
                    "opening=2"
                } else {
                    "opening=0"
                };
                let mut reader = SettingsReader::new(Settings::parse([opening])?, 1);
                pentago::GAME.source.configure(&mut reader, seats)
            },
            ..SOURCE
        },
        ..PLAIN
    };

    #[test]
    fn a_stored_match_is_refereed_by_the_version_that_it_was_played_by() {
        let first_turn = |rules: Rules| {
            let mut table = Table::new(&rules, &players(2), 1);
            let mail = test_matches::mail(&mut table, 2);
            mail[0].lines().nth(3).unwrap().to_owned()
        };
        let stored = |version| Rules::stored(&REVISED, Settings::default(), version);
        assert_eq!(first_turn(stored(1).unwrap()), "1");
        assert_eq!(first_turn(stored(2).unwrap()), "3");
        assert_eq!(
            first_turn(Rules::new(&REVISED, Settings::default()).unwrap()),
            "3"
        );
        assert_eq!(stored(3).err(), Some(StoredRulesError::Newer));
    }

    #[test]
    fn a_bad_setting_names_the_cause_and_the_remedy() {
        let error = |text| try_rules("pentago", text).err().unwrap().to_string();
        assert_eq!(
            error("time=soon"),
            r#"time cannot be "soon": give a whole number from 0 to 86400000"#
        );
        assert_eq!(error("seats=3"), r#"seats cannot be "3": it is always 2"#);
        assert!(
            error("tiem=5")
                .starts_with(r#"there is no setting "tiem"; the settings are seats, time,"#)
        );
        assert!(error("time").contains("KEY=VALUE"));
        assert!(error("time=1 TIME=2").contains("twice"));
    }

    #[test]
    fn settings_are_compared_without_building_on_them() {
        struct Unbuildable;
        impl Draft for Unbuildable {
            fn build(self: Box<Self>, _: &SettingsReader) -> Result<Box<dyn Setup>, SettingError> {
                panic!("a comparison built a setup")
            }
        }
        static COSTLY: Game = Game {
            source: &BuiltInSource {
                configure: |settings, _| {
                    settings.number("opening", 0, 0..=8)?;
                    Ok(Box::new(Unbuildable))
                },
                ..SOURCE
            },
            ..PLAIN
        };
        let rules = Rules {
            game: &COSTLY,
            ..try_rules("pentago", "opening=2").unwrap()
        };
        let conflict = |pair: &str| rules.conflict(&Settings::parse([pair]).unwrap());
        assert_eq!(conflict("opening=02"), None);
        assert_eq!(conflict("opening=3").as_deref(), Some("opening"));
    }

    #[test]
    fn a_conflict_is_what_would_build_other_rules() {
        let rooms = [
            "",
            "arena=keep",
            "obstacles=1,1,2,1,2,2",
            "field=9x9 start=2,2,0;5,5,1/4",
            "start=2,2,0;5,5,0",
        ];
        let named = "arena=keep arena=plaza arena=moon field=12.0x8 field=9x18/2 field=1x1 \
                     obstacles=2,2,2,1,1,1; obstacles=1,1,2,1,2,3 start=2,2,1;5,5,0.25 \
                     start=2,2,0;2,2,0 seats=02 seats=3 charge=2/120 idle=x no=1";
        for room in rooms {
            let rules = try_rules("tankode", room).unwrap();
            for pair in named.split(' ') {
                let named = Settings::parse([pair]).unwrap();
                let rebuilt = Rules::new(rules.game, rules.public.overlaid(&named));
                let is_same = rebuilt.is_ok_and(|rebuilt| rebuilt.public == rules.public);
                assert_eq!(
                    rules.conflict(&named).is_none(),
                    is_same,
                    "{pair} in {room}"
                );
            }
        }
    }

    #[test]
    fn only_a_different_public_value_conflicts() {
        let rules = try_rules("pentago", "time=500 seed=1").unwrap();
        let conflict = |text: &str| rules.conflict(&Settings::parse(text.split(' ')).unwrap());
        assert_eq!(conflict("TIME=0500 delay=0 seed=2"), None);
        assert_eq!(conflict("delay=1").as_deref(), Some("delay"));
    }
}
