//! Sockets, TLS and WebSockets: their limits, and their failures.

mod limits;
mod resume;
mod serving;
mod stalls;
mod tls;
mod websocket;
