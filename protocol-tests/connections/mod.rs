//! Sockets, TLS and WebSockets: their limits, and their failures.

mod clock_tricks;
mod limits;
mod resume;
mod serving;
mod stalls;
mod tls;
mod websocket;
