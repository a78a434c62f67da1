//! What a series adds up to.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::time::Duration;

use matchline_protocol::Name;

use super::Game;
use crate::games::{Fault, Verdict, Workshop};
use crate::rating::{Decision, Pairs, Sprt};
use crate::report::table;

const SEEDS_LISTED: usize = 10;

pub struct Summary {
    players: Vec<Tally>,
    games: usize,
    fingerprints: HashSet<u64>,
    pairs: Pairs,
    /// The first game of the pair that is being played.
    half_pair: Option<f64>,
    sprt: Option<Sprt>,
    /// The games that need a look: how many, and the first few.
    notable: (usize, Vec<String>),
    variety: &'static str,
}

struct Tally {
    name: Name,
    results: [usize; 3],
    faults: BTreeMap<Fault, usize>,
    /// Wins and games.
    roles: BTreeMap<String, (usize, usize)>,
    used: Duration,
}

impl Summary {
    pub fn new(names: impl Iterator<Item = Name>, sprt: Option<Sprt>, workshop: &Workshop) -> Self {
        let tally = |name| Tally {
            name,
            results: [0; 3],
            faults: BTreeMap::new(),
            roles: BTreeMap::new(),
            used: Duration::ZERO,
        };
        Self {
            players: names.map(tally).collect(),
            games: 0,
            fingerprints: HashSet::new(),
            pairs: Pairs::default(),
            half_pair: None,
            sprt,
            notable: (0, Vec::new()),
            variety: workshop.variety,
        }
    }

    pub fn add(&mut self, game: &Game) {
        self.games += 1;
        self.fingerprints.insert(game.fingerprint());
        for (entrant, tally) in self.players.iter_mut().enumerate() {
            let placing = game.placing_of(entrant);
            tally.results[2 - (2.0 * placing.result.score()) as usize] += 1;
            tally.used += game.used[game.seat_of(entrant)];
            placing.fault.into_iter().for_each(|fault| *tally.faults.entry(fault).or_default() += 1);
            if let Some(role) = &placing.role {
                let (wins, games) = tally.roles.entry(role.clone()).or_default();
                (*wins, *games) = (*wins + usize::from(placing.result == Verdict::Win), *games + 1);
            }
        }
        let score = game.placing_of(0).result.score();
        match self.half_pair.take() {
            Some(first) => self.pairs.add((first + score) / 2.0),
            None => self.half_pair = Some(score),
        }
        if game.needs_a_look() {
            self.notable.0 += 1;
            let line = || format!("  --seed {:<14} {}", game.seed.to_string(), game.outcome.text);
            self.notable.1.extend((self.notable.0 <= SEEDS_LISTED).then(line));
        }
    }

    pub fn decision(&self) -> Option<Decision> {
        self.sprt?.decide(&self.pairs)
    }

    /// The first entrant's score so far.
    pub fn progress(&self) -> String {
        let (Tally { name, results: [wins, draws, losses], .. }, pairs) = (&self.players[0], &self.pairs);
        let test = self.sprt.map_or(String::new(), |test| format!("  LLR {:+.2}", test.log_likelihood_ratio(pairs)));
        format!("{name} +{wins} ={draws} -{losses}{test}")
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut roles: Vec<_> = self.players.iter().flat_map(|tally| tally.roles.keys()).collect();
        roles.sort();
        roles.dedup();
        let header = ["player", "wins", "draws", "losses", "score", "time a game"].map(String::from).into_iter();
        let header = header.chain(roles.iter().map(|role| format!("wins as {role}"))).chain(["faults".into()]);
        let row = |tally: &Tally| {
            let [wins, draws, _] = tally.results;
            let score = 100.0 * (wins as f64 + draws as f64 / 2.0) / self.games as f64;
            let faults: Vec<_> =
                tally.faults.iter().map(|(fault, count)| format!("{count} {}", fault.word())).collect();
            let as_role = |&role| match tally.roles.get(role) {
                Some(&(wins, games)) => format!("{:.0}% of {games}", 100.0 * wins as f64 / games as f64),
                None => "-".into(),
            };
            let mut row = vec![tally.name.to_string()];
            row.extend(tally.results.map(|count| count.to_string()));
            row.extend([format!("{score:.1}%"), format!("{:.1?}", tally.used.div_f64(self.games as f64))]);
            row.extend(roles.iter().map(as_role).chain([if faults.is_empty() {
                "none".into()
            } else {
                faults.join(", ")
            }]));
            row
        };
        writeln!(f, "{}", table(header, self.players.iter().map(row)))
    }

    fn write_duel(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([first, second], Some(estimate)) = (&self.players[..], self.pairs.estimate()) else { return Ok(()) };
        let (name, rival) = (&first.name, &second.name);
        let (elo, low, high) = (estimate.elo, estimate.low, estimate.high);
        writeln!(f, "\nElo of {name} over {rival}: {elo:+.0} (95% interval {low:+.0} to {high:+.0})")?;
        let Some(test @ Sprt { elo0, elo1 }) = self.sprt else { return Ok(()) };
        let verdict = match self.decision() {
            Some(Decision::Elo1) => format!("H1 accepted: the difference is {elo1} rather than {elo0}"),
            Some(Decision::Elo0) => format!("H0 accepted: the difference is {elo0} rather than {elo1}"),
            None => "undecided; it needs more games".into(),
        };
        let (ratio, bound) = (test.log_likelihood_ratio(&self.pairs), Sprt::bound());
        writeln!(f, "SPRT: {verdict} (LLR {ratio:+.2}, bounds ±{bound:.2}, 5% risk each way)")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.games == 0 {
            return writeln!(f, "No game was finished.");
        }
        self.write_table(f)?;
        self.write_duel(f)?;
        let (distinct, games, (notable, listed)) = (self.fingerprints.len(), self.games, &self.notable);
        if let Some(tally) = self.players.iter().find(|tally| 2 * tally.faults.values().sum::<usize>() > games) {
            writeln!(
                f,
                "\nWarning: {} was at fault in most games, so this measures little. Try `matchline check`.",
                tally.name
            )?;
        } else if distinct * 10 < games * 9 {
            let variety = self.variety;
            writeln!(
                f,
                "\nWarning: only {distinct} of {games} games differ; the rest are repeats, as with deterministic bots."
            )?;
            writeln!(f, "No interval or test on them means anything. For variety, {variety}.")?;
        }
        if *notable > 0 {
            writeln!(
                f,
                "\nGames lost by {} or with a fault: {notable}. To run one again with transcripts,",
                self.players[0].name
            )?;
            writeln!(f, "add --games 1 --save DIR and its seed to the same command:\n{}", listed.join("\n"))?;
        }
        if *notable > SEEDS_LISTED {
            writeln!(f, "  ... --json gives every game's seed, and --save DIR keeps such games as they happen")?;
        }
        Ok(())
    }
}
