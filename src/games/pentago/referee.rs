//! Runs a game. Its story is the battle log of the original referee, which people's scripts read.

use matchline_protocol::{Name, VerbPhrase, quote};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::board::{Board, GameOver, Move, ROWS, Twist, coordinates};
use super::guide::draw;
use super::lines::{Illegal, RawMove, SYMBOLS, write_rows};
use crate::games::{Fault, Mistake, Outcome, Output, Random, Referee, View};

#[derive(Clone)]
pub struct Match {
    players: [Name; 2],
    board: Board,
    opening: Option<Box<RandomOpening>>,
    /// The move that the next round plays.
    pending: Option<LegalMove>,
    /// The latest move. `None` after a forfeit.
    last: Option<LegalMove>,
    /// A line for each move, if the story is told.
    move_list: String,
}

/// The first moves of a game, which are drawn from the seed.
#[derive(Clone)]
struct RandomOpening {
    moves: usize,
    random: Random,
}

#[derive(Clone, Copy)]
struct LegalMove {
    /// The numbers as the player wrote them, for the log and the frames.
    written: RawMove,
    chosen: Move,
}

/// A win, as the battle log reports it. The log's last line is `(Player ABOUT: CAUSE)`.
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
            opening: (opening > 0).then(|| {
                let random = Random::new(seed, "opening");
                Box::new(RandomOpening {
                    moves: opening,
                    random,
                })
            }),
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
            format!(
                "# Battle Information\nPlayer1: {first}\nPlayer2: {second}\nTime:    {time}\n\n\
                 # Battle Log"
            )
        });
    }

    fn play(&mut self, legal: LegalMove, output: &mut Output) {
        let mover = self.board.mover();
        self.board = self.board.after(legal.chosen);
        self.last = Some(legal);
        output.narrate(|| {
            let reply = legal.written;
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
        if let Some(opening) = &mut self.opening
            && self.board.stones() < opening.moves
        {
            let drawn = self.board.random_move(&mut opening.random);
            self.pending = drawn.map(|chosen| LegalMove {
                written: chosen.into(),
                chosen,
            });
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
            let result = match victory {
                None => "Draw".into(),
                Some(victory) => {
                    let winner = &self.players[victory.winner];
                    let about = &self.players[victory.about];
                    format!("Winner: {winner}\n(Player {about}: {})", victory.cause)
                }
            };
            format!("# Moves\n{}\n# Result\n{result}", self.move_list)
        });
        let won = [0, 1].map(|seat| victory.is_some_and(|victory| victory.winner == seat));
        output.finish(Outcome::ranked(reason, text, &won));
    }
}

/// Where a move's stone ends up, found by playing the move on an empty board.
fn place_after_twist(chosen: Move) -> Option<(usize, usize)> {
    let Board([stone, _]) = Board::default().after(chosen);
    coordinates(stone).next()
}

impl Referee for Match {
    fn advance(&mut self, output: &mut Output) {
        match self.pending.take() {
            Some(legal) => self.play(legal, output),
            None => self.greet(output),
        }
        match self.board.game_over() {
            None => self.prompt(output),
            Some(GameOver::Five(seat)) => {
                let name = &self.players[seat];
                let text = format!("{name} ({}) has five in a row", SYMBOLS[seat]);
                let victory = Victory {
                    winner: seat,
                    about: seat,
                    cause: "Got five stones in a row",
                };
                self.finish("five-in-a-row", text, Some(victory), output);
            }
            Some(GameOver::BothFive) => {
                let text = "both players have five in a row".into();
                self.finish("both-five", text, None, output);
            }
            Some(GameOver::Full) => {
                self.finish("board-full", "the board is full".into(), None, output)
            }
        }
    }

    fn reply(&mut self, _seat: usize, line: &str) -> Result<(), Mistake> {
        let written: RawMove = line.parse().map_err(Mistake::unreadable)?;
        let illegal = |why: Illegal| Mistake::Foul {
            fault: Fault::IllegalMove,
            why: why.to_string(),
        };
        let chosen = written.check(self.board).map_err(illegal)?;
        self.pending = Some(LegalMove { written, chosen });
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
        let text = format!("{} {detail}", self.players[seat]);
        self.finish(fault.word(), text, Some(victory), output);
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn when(&self) -> Option<String> {
        Some(format!("at move {}", self.board.stones() + 1))
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<Box<RawValue>> {
        let mut rows = String::new();
        write_rows(self.board, &mut rows);
        let fives = ROWS
            .iter()
            .filter(|&&row| self.board.0.iter().any(|stones| stones & row == row));
        to_raw_value(&Frame {
            banks: [view.output.bank_ms(0), view.output.bank_ms(1)],
            five: coordinates(fives.fold(0, |cells, row| cells | row)).collect(),
            last_move: self.last.map(|last| last.written.to_string()),
            mover: (!view.output.is_over()).then(|| self.board.mover()),
            rows: rows.lines().collect(),
            stone: self.last.and_then(|last| place_after_twist(last.chosen)),
            twist: self.last.and_then(|last| last.chosen.twist),
        })
    }

    fn epilogue(&self) -> String {
        format!("The final position:\n{}", draw(self.board))
    }
}
