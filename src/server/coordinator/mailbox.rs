//! What the coordinator can tell a connection.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Waker};

use matchline_protocol::{Control, Name};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::lobby::{Dismissal, TicketId};
use crate::net::Resumption;
use crate::server::player::Player;

/// A connection's messages. This is not a channel, because a match checks it several times for each
/// move, and checking an empty mailbox only reads a flag.
pub struct Mailbox {
    shared: Arc<MailboxState>,
    /// A copy of the waker in `shared`, which can be compared without the lock.
    waker: Waker,
}

pub struct MailSender(Arc<MailboxState>);

struct MailboxState {
    has_mail: AtomicBool,
    /// Absent once the mailbox is gone, so that no match waits for a connection that will never
    /// read its call.
    contents: Mutex<Option<Contents>>,
}

struct Contents {
    messages: VecDeque<Message>,
    waker: Waker,
}

/// Takes a player to its match. Dropping it declines the match.
pub type Handover = oneshot::Sender<Box<dyn Player>>;

/// Where a person talks and listens.
#[derive(Clone, PartialEq)]
pub enum Channel {
    Lobby,
    Room(Name),
    Match(u64),
    /// With the players of a match that is over.
    Table(u64),
}

impl Channel {
    /// Whether a person who is here gets what is said there. One who stays at a table still hears
    /// the lobby, so that a friend who has left it is heard.
    pub fn hears(&self, there: &Self) -> bool {
        match (self, there) {
            (Self::Table(_), Self::Lobby) => true,
            (Self::Match(own) | Self::Table(own), Self::Match(other) | Self::Table(other)) => {
                own == other
            }
            _ => self == there,
        }
    }

    /// The `in` of `@said`.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Lobby => "lobby",
            Self::Room(_) => "room",
            Self::Match(_) | Self::Table(_) => "match",
        }
    }
}

/// A line for the people in a channel.
pub struct ChatLine {
    pub channel: Channel,
    pub line: Control,
}

/// A message about a ticket that the connection no longer holds is stale.
pub enum Message {
    /// Says how many players wait where `ticket` does, and how many a match needs.
    Queued {
        ticket: TicketId,
        game: &'static str,
        waiting: usize,
        seats: usize,
    },
    Seated(TicketId, Handover),
    Dismissed {
        ticket: TicketId,
        reason: Dismissal,
    },
    Said(Arc<ChatLine>),
    /// A challenge to this connection's name has come or gone.
    ChallengesChanged,
    Resume(Box<Resumption>),
    /// The organiser has removed this player.
    Kick,
    /// No new match will start.
    Closing,
}

impl Mailbox {
    pub fn open() -> (MailSender, Self) {
        let contents = Contents {
            messages: VecDeque::new(),
            waker: Waker::noop().clone(),
        };
        let shared = Arc::new(MailboxState {
            has_mail: false.into(),
            contents: Some(contents).into(),
        });
        let sender = MailSender(shared.clone());
        let waker = Waker::noop().clone();
        (sender, Self { shared, waker })
    }

    /// Returns the next message, if there is one. The task that called this last is woken for each
    /// new message.
    pub fn take(&mut self, cx: &Context<'_>) -> Option<Message> {
        if self.waker.will_wake(cx.waker()) && !self.shared.has_mail.load(Ordering::Acquire) {
            return None;
        }
        let mut contents = self.shared.contents.lock();
        let contents = contents.as_mut()?;
        self.waker.clone_from(cx.waker());
        contents.waker.clone_from(cx.waker());
        let message = contents.messages.pop_front();
        let has_more = !contents.messages.is_empty();
        if !has_more {
            // Thousands of mailboxes stay empty for a whole match.
            contents.messages.shrink_to_fit();
        }
        self.shared.has_mail.store(has_more, Ordering::Release);
        message
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        let unread = self.shared.contents.lock().take();
        drop(unread);
    }
}

impl MailSender {
    pub fn send(&self, message: Message) {
        if let Some(contents) = &mut *self.0.contents.lock() {
            contents.messages.push_back(message);
            self.0.has_mail.store(true, Ordering::Release);
            contents.waker.wake_by_ref();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::Wake;

    use super::*;

    #[derive(Default)]
    struct WakeFlag(AtomicBool);

    impl Wake for WakeFlag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    #[test]
    fn the_task_that_looked_last_is_woken_for_every_message() {
        let (sender, mut mailbox) = Mailbox::open();
        let flags = [Arc::<WakeFlag>::default(), Arc::default()];
        let wakers = flags.clone().map(Waker::from);
        for last in [0, 1, 1, 0] {
            let cx = Context::from_waker(&wakers[last]);
            assert!(mailbox.take(&cx).is_none());
            sender.send(Message::Kick);
            sender.send(Message::Closing);
            let woken = flags
                .each_ref()
                .map(|flag| flag.0.swap(false, Ordering::Relaxed));
            assert_eq!(woken, [last == 0, last == 1]);
            assert!(matches!(
                [mailbox.take(&cx), mailbox.take(&cx)],
                [Some(Message::Kick), Some(Message::Closing)]
            ));
        }
    }

    #[test]
    fn a_call_to_a_mailbox_that_is_gone_is_declined() {
        let (sender, mailbox) = Mailbox::open();
        let call = || {
            let (handover, arrival) = oneshot::channel();
            let ticket = TicketId {
                connection: 1,
                number: 1,
            };
            sender.send(Message::Seated(ticket, handover));
            arrival
        };
        let unread = call();
        drop(mailbox);
        for mut arrival in [unread, call()] {
            assert!(matches!(
                arrival.try_recv(),
                Err(oneshot::error::TryRecvError::Closed)
            ));
        }
    }
}
