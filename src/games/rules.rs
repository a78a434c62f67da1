//! A game together with checked settings.

use super::{Game, SettingError, Settings, SettingsReader, Setup};

const DAY_MS: u64 = 24 * 60 * 60 * 1000;

pub struct Rules {
    pub game: &'static Game,
    pub seats: usize,
    pub clock: TimeControl,
    /// The seed that a player chose.
    pub seed: Option<u64>,
    /// Defaults included, and in one spelling.
    pub public: Settings,
    pub secret: Settings,
    pub setup: Box<dyn Setup>,
}

#[derive(Clone, Copy, Debug)]
pub struct TimeControl {
    /// The bank.
    pub time_ms: u64,
    /// Free with each reply.
    pub delay_ms: u64,
    /// Free with the first reply.
    pub startup_ms: u64,
}

impl TimeControl {
    pub fn with_more_delay(self, ms: u64) -> Self {
        Self { delay_ms: (self.delay_ms + ms).min(DAY_MS), ..self }
    }
}

impl Rules {
    pub fn new(game: &'static Game, settings: Settings) -> Result<Self, SettingError> {
        let mut reader = SettingsReader::new(settings);
        let seats = reader.number("seats", *game.seats.start(), game.seats.clone())?;
        let clock = TimeControl {
            time_ms: reader.number("time", game.time_ms, 0..=DAY_MS)?,
            delay_ms: reader.number("delay", game.delay_ms, 0..=DAY_MS)?,
            startup_ms: reader.number("startup", 5000, 0..=DAY_MS)?,
        };
        if clock.time_ms == 0 && clock.delay_ms == 0 {
            return Err(reader.refuse("time", "with no delay either, nobody could answer; raise one of them"));
        }
        let seed = reader.secret("seed").map_err(|_| reader.refuse("seed", "give a whole number below 2^64"))?;
        let setup = (game.configure)(&mut reader, seats)?;
        let (public, secret) = reader.finish()?;
        Ok(Self { game, seats, clock, seed, public, secret, setup })
    }

    /// The first public setting in `named` that would change these rules.
    pub fn conflict(&self, named: &Settings) -> Option<String> {
        let mut named = named.clone();
        named.remove("seed");
        self.game.secret_settings.iter().for_each(|key| drop(named.remove(key)));
        named.iter().find_map(|(key, value)| {
            let mut changed = self.public.clone();
            changed.set(key, value);
            let same = Self::new(self.game, changed).is_ok_and(|rules| rules.public == self.public);
            (!same).then(|| key.to_owned())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::sparring::try_rules;
    use super::*;

    #[test]
    fn a_bad_setting_names_the_cause_and_the_remedy() {
        let error = |text| try_rules("pentago", text).err().unwrap().to_string();
        assert_eq!(error("time=soon"), r#"time cannot be "soon": give a whole number from 0 to 86400000"#);
        assert_eq!(error("seats=3"), r#"seats cannot be "3": it is always 2"#);
        assert!(error("tiem=5").starts_with(r#"there is no setting "tiem"; the settings are seats, time,"#));
        assert!(error("time").contains("KEY=VALUE"));
        assert!(error("time=1 TIME=2").contains("twice"));
    }

    #[test]
    fn only_a_different_public_value_conflicts() {
        let rules = try_rules("pentago", "time=500 seed=1").unwrap();
        let conflict = |text: &str| rules.conflict(&Settings::parse(text.split(' ')).unwrap());
        assert_eq!(conflict("TIME=0500 delay=0 seed=2"), None);
        assert_eq!(conflict("delay=1").as_deref(), Some("delay"));
    }
}
