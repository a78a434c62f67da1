//! Runs a game. Its story is the battle log of the original referee, which people's scripts read.

use matchline_protocol::{Name, VerbPhrase, quote};
use serde::Serialize;

use super::board::{Board, Ending, Move, ROWS, Twist, coordinates};
use super::guide::draw;
use super::lines::{Reply, SYMBOLS, write_rows};
use crate::games::{Fault, Mistake, Outcome, Output, Random, Referee, View};

#[derive(Clone)]
pub struct Match {
    players: [Name; 2],
    board: Board,
    /// How many of the first moves are random, with the source of them.
    opening: Option<(usize, Box<Random>)>,
    pending: Option<(Reply, Move)>,
    /// Absent after a forfeit.
    last: Option<(Reply, Move)>,
    /// A line for each move, if the story is told.
    move_list: String,
}

/// A game that one seat has won. The last line of the battle log gives `cause` as said of the seat
/// `about`.
#[derive(Clone, Copy)]
struct Victory<'a> {
    winner: usize,
    about: usize,
    cause: &'a str,
}

#[derive(Serialize)]
struct Frame<'a> {
    banks: [u64; 2],
    /// The cells of every five in a row.
    five: Vec<(usize, usize)>,
    #[serde(rename = "move")]
    last_move: Option<String>,
    mover: Option<usize>,
    rows: Vec<&'a str>,
    /// Where the last stone lies after the twist.
    stone: Option<(usize, usize)>,
    twist: Option<Twist>,
}

impl Match {
    pub fn new(players: &[Name], opening: usize, seed: u64) -> Self {
        Self {
            players: [players[0].clone(), players[1].clone()],
            board: Board::default(),
            opening: (opening > 0).then(|| (opening, Random::new(seed, "opening").into())),
            pending: None,
            last: None,
            move_list: String::new(),
        }
    }

    fn greet(&self, output: &mut Output) {
        output.tell(0, "6\n6\n0");
        output.tell(1, "6\n6\n1");
        let [first, second] = &self.players;
        let time = output.bank_ms(0);
        output.narrate(|| {
            format!("# Battle Information\nPlayer1: {first}\nPlayer2: {second}\nTime:    {time}\n\n# Battle Log")
        });
    }

    fn play(&mut self, reply: Reply, chosen: Move, output: &mut Output) {
        let mover = self.board.mover();
        self.board = self.board.after(chosen);
        self.last = Some((reply, chosen));
        output.narrate(|| {
            self.move_list += &format!("{reply}\n");
            let turn = self.board.stones();
            let name = &self.players[mover];
            let symbol = SYMBOLS[mover];
            let mut text = format!("Turn {turn}: {name} [{symbol}]\nMove: {reply}\n");
            write_rows(self.board, &mut text);
            text
        });
    }

    fn prompt(&mut self, output: &mut Output) {
        if let Some((random_moves, random)) = &mut self.opening
            && self.board.stones() < *random_moves
        {
            self.pending = self
                .board
                .random_move(random)
                .map(|chosen| (chosen.into(), chosen));
            return;
        }
        let mover = self.board.mover();
        for number in [self.board.stones() as u64 + 1, output.bank_ms(mover)] {
            output.tell(mover, itoa::Buffer::new().format(number));
        }
        write_rows(self.board, output.lines(mover));
        output.ask(mover);
    }

    fn finish(
        &self,
        reason: &str,
        text: String,
        victory: Option<Victory<'_>>,
        output: &mut Output,
    ) {
        output.narrate(|| {
            let result = victory.map_or(
                "Draw".into(),
                |Victory {
                     winner,
                     about,
                     cause,
                 }| {
                    format!(
                        "Winner: {}\n(Player {}: {cause})",
                        self.players[winner], self.players[about]
                    )
                },
            );
            format!("# Moves\n{}\n# Result\n{result}", self.move_list)
        });
        let won = [0, 1].map(|seat| victory.is_some_and(|victory| victory.winner == seat));
        output.finish(Outcome::ranked(reason, text, &won));
    }
}

impl Referee for Match {
    fn advance(&mut self, output: &mut Output) {
        match self.pending.take() {
            Some((reply, chosen)) => self.play(reply, chosen, output),
            None => self.greet(output),
        }
        match self.board.ending() {
            None => self.prompt(output),
            Some(Ending::Five(seat)) => {
                let text = format!(
                    "{} ({}) has five in a row",
                    self.players[seat], SYMBOLS[seat]
                );
                let victory = Victory {
                    winner: seat,
                    about: seat,
                    cause: "Got five stones in a row",
                };
                self.finish("five-in-a-row", text, Some(victory), output);
            }
            Some(Ending::BothFive) => self.finish(
                "both-five",
                "both players have five in a row".into(),
                None,
                output,
            ),
            Some(Ending::Full) => {
                self.finish("board-full", "the board is full".into(), None, output)
            }
        }
    }

    fn reply(&mut self, _seat: usize, line: &str) -> Result<(), Mistake> {
        let reply: Reply = line.parse().map_err(Mistake::unreadable)?;
        let illegal = |why: super::lines::Illegal| Mistake::Foul {
            fault: Fault::IllegalMove,
            why: why.to_string(),
        };
        self.pending = Some((reply, reply.check(self.board).map_err(illegal)?));
        Ok(())
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        line: &str,
        output: &mut Output,
    ) {
        self.last = None;
        let cause = match fault {
            Fault::Timeout => "Time Limit Exceeded".into(),
            Fault::Resign => "Resigned".into(),
            Fault::Disconnect | Fault::BadReply | Fault::IllegalMove => {
                format!("Invalid Move {}", quote(line))
            }
        };
        let victory = Victory {
            winner: 1 - seat,
            about: seat,
            cause: &cause,
        };
        self.finish(
            fault.word(),
            format!("{} {detail}", self.players[seat]),
            Some(victory),
            output,
        );
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn when(&self) -> Option<String> {
        Some(format!("at move {}", self.board.stones() + 1))
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<String> {
        let mut rows = String::new();
        write_rows(self.board, &mut rows);
        let fives = ROWS
            .iter()
            .filter(|&&row| self.board.0.iter().any(|stones| stones & row == row));
        serde_json::to_string(&Frame {
            banks: [view.output.bank_ms(0), view.output.bank_ms(1)],
            five: coordinates(fives.fold(0, |cells, row| cells | row)).collect(),
            last_move: self.last.map(|(reply, _)| reply.to_string()),
            mover: (!view.output.is_over()).then(|| self.board.mover()),
            rows: rows.lines().collect(),
            stone: self
                .last
                .and_then(|(_, chosen)| coordinates(Board::default().after(chosen).0[0]).next()),
            twist: self.last.and_then(|(_, chosen)| chosen.twist),
        })
    }

    fn epilogue(&self) -> String {
        format!("The final position:\n{}", draw(self.board))
    }
}
