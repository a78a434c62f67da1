//! Bots that are handed in: their versions, who gets a slot next, and what the server and its
//! workers say. Nothing here does I/O.

mod caps;
mod ladder;
mod messages;
mod scheduler;
mod shelf;

pub use caps::{Cap, Caps};
pub use ladder::{Candidate, HostedLadder};
pub use messages::{
    Ending, FromWorker, Report, Task, Terms, ToWorker, WINDOW_BYTES, WORKER_PROTOCOL, codec,
};
pub use scheduler::{ClaimId, Load, Priority, Scheduler, SlotId};
pub use shelf::{Bundle, Shelf, Standing, Status, Version};
