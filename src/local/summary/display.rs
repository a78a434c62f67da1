//! The summary as text: a table, the ratings, warnings, and the games to look at.

use std::collections::BTreeSet;
use std::fmt;

use super::{PlayerTally, RoleTally, SEEDS_LISTED, Summary};
use crate::rating::{Sprt, SprtDecision};
use crate::report::table;

const FIRST_COLUMNS: [&str; 6] = ["player", "wins", "draws", "losses", "score", "time a game"];

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games == 0 {
            return writeln!(f, "No game was finished.");
        }
        self.write_table(f)?;
        if let Some(cross_table) = &self.cross_table {
            cross_table.write(f, self.is_rated())?;
        } else if self.is_rated() {
            self.write_duel(f)?;
        }
        self.warn_of_load(f)?;
        self.warn_of_faults_or_repeats(f)?;
        self.write_notable_games(f)
    }
}

impl Summary {
    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut roles = BTreeSet::new();
        for tally in &self.players {
            roles.extend(tally.roles.keys().map(String::as_str));
        }
        let mut header = Vec::from(FIRST_COLUMNS.map(String::from));
        header.extend(roles.iter().map(|role| format!("wins as {role}")));
        header.push("faults".into());
        let with_games = self.players.iter().filter(|tally| tally.games() > 0);
        let rows = with_games.map(|tally| tally.table_row(&roles));
        writeln!(f, "{}", table(header, rows))
    }

    /// The Elo difference and the sequential test, if there are exactly two bots.
    fn write_duel(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.players[..] else {
            return Ok(());
        };
        let Some(estimate) = self.pairs.estimate() else {
            return Ok(());
        };
        writeln!(
            f,
            "\nElo of {} over {}: {:+.0} (95% interval {:+.0} to {:+.0})",
            first.name, second.name, estimate.elo, estimate.low, estimate.high
        )?;
        let Some(test @ Sprt { elo0, elo1 }) = self.sprt else {
            return Ok(());
        };
        let verdict = match self.decision() {
            Some(SprtDecision::Elo1) => {
                format!("H1 accepted: the difference is {elo1} rather than {elo0}")
            }
            Some(SprtDecision::Elo0) => {
                format!("H0 accepted: the difference is {elo0} rather than {elo1}")
            }
            None => "undecided; it needs more games".into(),
        };
        let ratio = test.log_likelihood_ratio(&self.pairs);
        let bound = Sprt::bound();
        writeln!(
            f,
            "SPRT: {verdict} (LLR {ratio:+.2}, bounds ±{bound:.2}, 5% risk each way)"
        )
    }

    fn warn_of_load(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games_decided_by_load == 0 {
            return Ok(());
        }
        let effect = if self.is_overloaded() {
            "No rating is given"
        } else if self.cross_table.is_some() {
            "The ratings leave their tables out"
        } else {
            "The rating leaves their pairs out"
        };
        writeln!(
            f,
            "\nWarning: in {} of {} games a bot lost on time after waiting long for a core.\n\
             {effect}. Lower --jobs or the bots' threads, or stop other work on this machine.",
            self.games_decided_by_load, self.games
        )
    }

    fn warn_of_faults_or_repeats(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(tally) = self.players.iter().find(|tally| tally.is_mostly_at_fault()) {
            return writeln!(
                f,
                "\nWarning: {} was at fault in most games, so this measures little. \
                 Try `matchline check`.",
                tally.name
            );
        }
        let games = self.games;
        let distinct = games - self.repeated_games;
        let has_many_repeats = distinct * 10 < games * 9;
        if has_many_repeats && !self.is_overloaded() {
            let effect = if self.only_repeats_itself() {
                "No rating is given"
            } else {
                "Unless they come by chance, the intervals are too narrow"
            };
            writeln!(
                f,
                "\nWarning: only {distinct} of {games} games differ; the rest are repeats, as with \
                 deterministic bots.\n\
                 {effect}. For variety, {}.",
                self.variety_advice
            )?;
        }
        Ok(())
    }

    fn write_notable_games(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.notable_games;
        if count == 0 {
            return Ok(());
        }
        if self.cross_table.is_some() {
            writeln!(
                f,
                "\nGames with a fault: {count}. To run one again with transcripts, give \
                 `matchline play`\n\
                 the same settings, --save DIR, its seed, and its bots in this order:"
            )?;
        } else {
            writeln!(
                f,
                "\nGames lost by {} or with a fault: {count}. To run one again with transcripts,\n\
                 add --games 1 --save DIR and its seed to the same command:",
                self.players[0].name
            )?;
        }
        writeln!(f, "{}", self.notable_lines.join("\n"))?;
        if count > SEEDS_LISTED {
            writeln!(
                f,
                "  ... --json gives every game's seed, and --save DIR keeps such games as they \
                 happen"
            )?;
        }
        Ok(())
    }
}

impl PlayerTally {
    fn is_mostly_at_fault(&self) -> bool {
        2 * self.games_at_fault > self.games()
    }

    fn table_row(&self, roles: &BTreeSet<&str>) -> Vec<String> {
        let games = self.games() as f64;
        let score = 100.0 * (self.wins as f64 + self.draws as f64 / 2.0) / games;
        let mut row = vec![
            self.name.to_string(),
            self.wins.to_string(),
            self.draws.to_string(),
            self.losses.to_string(),
            format!("{score:.1}%"),
            format!("{:.1?}", self.used.div_f64(games)),
        ];
        row.extend(roles.iter().map(|role| self.describe_role(role)));
        row.push(self.describe_faults());
        row
    }

    fn describe_role(&self, role: &str) -> String {
        match self.roles.get(role) {
            Some(&RoleTally { wins, games }) => {
                format!("{:.0}% of {games}", 100.0 * wins as f64 / games as f64)
            }
            None => "-".into(),
        }
    }

    fn describe_faults(&self) -> String {
        let mut faults = Vec::new();
        for (fault, count) in &self.faults {
            faults.push(format!("{count} {}", fault.word()));
        }
        if self.failed_runs > 0 {
            faults.push(format!("{} failed-run", self.failed_runs));
        }
        if faults.is_empty() {
            "none".into()
        } else {
            faults.join(", ")
        }
    }
}
