//! Reading config files, and the errors for mistakes in them.

use super::*;

#[test]
fn a_file_as_windows_saves_it_sets_a_games_public_rules() {
    let text = "\u{feff}log.format = 'JSON'\r\n\
                [games.Tankode]\r\n\
                seats = 4 \r\n\
                charge = \"1/120\"\r\n";
    let config = Config::parse(text).unwrap();
    let rules = &config.public_rules().unwrap()[1];
    assert_eq!(rules.seats, 4);
    assert_eq!(rules.public.value("charge"), Some("1/120"));
    assert!(matches!(config.log.format, LogFormat::Json));
}

#[test]
fn each_mistake_names_its_line() {
    for (text, cause) in [
        ("[limits]\nroom = 1", "unknown field `room`"),
        ("[limits]\nidle = \"soon\"", "such as '30s'"),
        ("[limits]\ngrace = 15", "such as '30s'"),
        ("[listen]\nbind = 127.0.0.1", "single quotes"),
        ("[listen]\noff = [\"ftp\"]", "the listeners are lobby,"),
        ("\n[games.chess]", "there is no game"),
        ("[games.mafia]\nseats = 2", "from 6 to 24"),
        ("[games.mafia]\nround = 2", "there is no setting"),
        ("[games.mafia]\nseed = 2", "afresh"),
        ("[games.Mafia]\n[games.mafia]", "two tables"),
        ("[limits]\nunread_bytes = 1000", "at least 131072"),
        ("[limits]\nhandshake = '0s'", "above zero"),
    ] {
        let error = Config::parse(text).err().unwrap().to_string();
        assert!(error.contains("line 2") && error.contains(cause), "{error}");
    }
}

#[test]
fn the_example_loads_and_shows_the_defaults() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy/matchline.toml");
    let example = Config::load(Some(&path), &[]).unwrap();
    let default = Config::default();
    assert_eq!(example.limits, default.limits);
    assert_eq!(example.house, default.house);
    assert_eq!(example.hosting, default.hosting);
    assert_eq!(example.retention, default.retention);
    assert_eq!(example.chat, default.chat);
    let public = |config: &Config| -> Vec<Settings> {
        let all_rules = config.public_rules().unwrap();
        all_rules.iter().map(|rules| rules.public.clone()).collect()
    };
    assert_eq!(public(&example), public(&default));
}
