//! Runs a game. Its story is the battle log of the original referee, which people's scripts read.

use matchline_protocol::{Name, quote};
use serde_json::{Value, json};

use super::board::{Board, Ending, Move, ROWS, coordinates};
use super::guide::draw;
use super::lines::{Reply, SYMBOLS, write_rows};
use crate::games::{Fault, Mistake, Outcome, Output, Random, Referee, View};

pub struct Match {
    players: [Name; 2],
    board: Board,
    /// Random moves still to make, with the source of them.
    opening: Option<(usize, Random)>,
    pending: Option<(Reply, Move)>,
    played: Vec<(Reply, Move)>,
    is_forfeited: bool,
}

impl Match {
    pub fn new(players: &[Name], opening: usize, seed: u64) -> Self {
        Self {
            players: [players[0].clone(), players[1].clone()],
            board: Board::default(),
            opening: (opening > 0).then(|| (opening, Random::new(seed, "opening"))),
            pending: None,
            is_forfeited: false,
            played: Vec::with_capacity(36),
        }
    }

    fn greet(&self, output: &mut Output) {
        output.tell(0, "6\n6\n0");
        output.tell(1, "6\n6\n1");
        let ([first, second], time) = (&self.players, output.bank_ms(0));
        output.narrate(|| {
            format!("# Battle Information\nPlayer1: {first}\nPlayer2: {second}\nTime:    {time}\n\n# Battle Log")
        });
    }

    fn play(&mut self, reply: Reply, chosen: Move, output: &mut Output) {
        let mover = self.board.mover();
        self.board = self.board.after(chosen);
        self.played.push((reply, chosen));
        output.narrate(|| {
            let (turn, name, symbol) = (self.played.len(), &self.players[mover], SYMBOLS[mover]);
            let mut text = format!("Turn {turn}: {name} [{symbol}]\nMove: {reply}\n");
            write_rows(self.board, &mut text);
            text
        });
    }

    fn prompt(&mut self, output: &mut Output) {
        if let Some((left, random)) = &mut self.opening
            && self.played.len() < *left
        {
            self.pending = self.board.random_move(random).map(|chosen| (chosen.into(), chosen));
            return;
        }
        let mover = self.board.mover();
        for number in [self.played.len() as u64 + 1, output.bank_ms(mover)] {
            output.tell(mover, itoa::Buffer::new().format(number));
        }
        write_rows(self.board, output.lines(mover));
        output.ask(mover);
    }

    /// With a winner come the seat that the last line of the battle log is about, and what it says of that seat.
    fn finish(&self, reason: &str, text: String, winner: Option<(usize, (usize, &str))>, output: &mut Output) {
        output.narrate(|| {
            let moves: String = self.played.iter().map(|(reply, _)| format!("{reply}\n")).collect();
            let result = winner.map_or("Draw".into(), |(winner, (seat, cause))| {
                format!("Winner: {}\n(Player {}: {cause})", self.players[winner], self.players[seat])
            });
            format!("# Moves\n{moves}\n# Result\n{result}")
        });
        let won = [0, 1].map(|seat| winner.is_some_and(|(winner, _)| winner == seat));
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
                let text = format!("{} ({}) has five in a row", self.players[seat], SYMBOLS[seat]);
                self.finish("five-in-a-row", text, Some((seat, (seat, "Got five stones in a row"))), output);
            }
            Some(Ending::BothFive) => self.finish("both-five", "both players have five in a row".into(), None, output),
            Some(Ending::Full) => self.finish("board-full", "the board is full".into(), None, output),
        }
    }

    fn reply(&mut self, _seat: usize, line: &str) -> Result<(), Mistake> {
        let reply: Reply = line.parse().map_err(Mistake::unreadable)?;
        let illegal = |why: super::lines::Illegal| Mistake::Foul { fault: Fault::IllegalMove, why: why.to_string() };
        self.pending = Some((reply, reply.check(self.board).map_err(illegal)?));
        Ok(())
    }

    fn forfeit(&mut self, seat: usize, fault: Fault, detail: &str, line: &str, output: &mut Output) {
        self.is_forfeited = true;
        let cause = match fault {
            Fault::Timeout => "Time Limit Exceeded".into(),
            Fault::Resign => "Resigned".into(),
            Fault::Disconnect | Fault::BadReply | Fault::IllegalMove => format!("Invalid Move {}", quote(line)),
        };
        self.finish(fault.word(), format!("{} {detail}", self.players[seat]), Some((1 - seat, (seat, &cause))), output);
    }

    fn frame(&self, view: &View<'_>) -> Value {
        let (mut rows, last) = (String::new(), self.played.last().filter(|_| !self.is_forfeited));
        write_rows(self.board, &mut rows);
        let fives = ROWS.iter().filter(|&&row| self.board.0.iter().any(|stones| stones & row == row));
        json!({
            "rows": rows.lines().collect::<Vec<_>>(),
            "move": last.map(|(reply, _)| reply.to_string()),
            "stone": last.and_then(|(_, chosen)| coordinates(Board::default().after(*chosen).0[0]).next()),
            "twist": last.and_then(|(_, chosen)| chosen.twist).map(|twist| json!({ "quadrant": twist.quadrant, "clockwise": twist.clockwise })),
            "five": coordinates(fives.fold(0, |cells, row| cells | row)).collect::<Vec<_>>(),
            "banks": [view.output.bank_ms(0), view.output.bank_ms(1)],
            "mover": (!view.output.is_over()).then(|| self.board.mover()),
        })
    }

    fn epilogue(&self) -> String {
        format!("The final position:\n{}", draw(self.board))
    }
}
