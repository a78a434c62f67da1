//! A link's deadlines, in virtual time: `sleep` lets time pass, and `advance` is a stall of the
//! whole process.

use std::future::poll_fn;
use std::net::IpAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::{advance, sleep};

use super::*;
use crate::uptime::Uptime;

const GRACE: Duration = Duration::from_secs(15);

impl Transport for DuplexStream {
    fn socket(&mut self) -> Option<&mut Socket> {
        None
    }
}

struct Network {
    uptime: Uptime,
    /// Has room for one connection from each address.
    gate: Arc<Gate>,
}

fn origin(host: u8) -> Origin {
    IpAddr::from([192, 0, 2, host]).into()
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

impl Network {
    fn new() -> Self {
        Self {
            uptime: Uptime::in_virtual_time(),
            gate: Gate::new("tests", 9, 1, false),
        }
    }

    fn connect(&self, host: u8) -> (Link, DuplexStream) {
        let (near, far) = tokio::io::duplex(1 << 16);
        let pass = self.gate.admit(origin(host)).unwrap();
        (Link::new(Box::new(near), pass, 99), far)
    }

    fn connect_resumable(&self, host: u8) -> (Link, DuplexStream) {
        let (mut link, far) = self.connect(host);
        link.make_resumable(GRACE, RoundTrip::default(), self.uptime.now());
        (link, far)
    }

    /// Returns whether the input ended within the time.
    async fn read_for(&self, link: &mut Link, time: Duration) -> bool {
        let reading = poll_fn(|cx| {
            let now = self.uptime.now();
            let line = link.poll_line(cx, now);
            link.flush(cx, now);
            line
        });
        matches!(self.uptime.timeout(time, reading).await, Some(None))
    }
}

fn received(far: &mut DuplexStream) -> String {
    let mut bytes = Vec::with_capacity(1 << 16);
    far.read_buf(&mut bytes).now_or_never();
    String::from_utf8(bytes).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_silent_client_loses_its_connection_in_seconds_and_its_session_after_the_grace() {
    let network = Network::new();
    let (mut link, _far) = network.connect_resumable(1);
    assert!(!network.read_for(&mut link, seconds(4)).await && !link.is_broken());
    assert!(!network.read_for(&mut link, seconds(10)).await && link.is_broken());
    assert!(network.read_for(&mut link, seconds(2)).await);
}

#[tokio::test(start_paused = true)]
async fn a_stall_uses_up_no_grace() {
    let network = Network::new();
    let (mut link, far) = network.connect_resumable(1);
    drop(far);
    network.read_for(&mut link, seconds(1)).await;
    advance(seconds(300)).await;
    assert!(!network.read_for(&mut link, seconds(12)).await);
    assert!(network.read_for(&mut link, seconds(4)).await);
    let stall = network.uptime.latest_long_stall().unwrap();
    assert!(link.may_be_lost_to(stall, network.uptime.now()));
}

#[tokio::test(start_paused = true)]
async fn only_a_loss_right_after_a_stall_is_put_down_to_it() {
    let network = Network::new();
    let (mut before, far_before) = network.connect(1);
    let (mut during, far_during) = network.connect(2);
    let (mut later, far_later) = network.connect(3);
    drop(far_before);
    network.read_for(&mut before, seconds(1)).await;
    sleep(seconds(1)).await;
    drop(far_during);
    advance(seconds(30)).await;
    network.read_for(&mut during, seconds(1)).await;
    sleep(seconds(3)).await;
    drop(far_later);
    network.read_for(&mut later, seconds(1)).await;
    let stall = network.uptime.latest_long_stall().unwrap();
    let blamed =
        [before, during, later].map(|link| link.may_be_lost_to(stall, network.uptime.now()));
    assert_eq!(blamed, [false, true, false]);
}

#[tokio::test(start_paused = true)]
async fn pings_go_on_while_nothing_is_read_and_their_late_pongs_are_not_timed() {
    let network = Network::new();
    let (mut link, mut far) = network.connect_resumable(1);
    let busy = poll_fn(|cx| {
        link.keep_alive(cx, network.uptime.now());
        Poll::<()>::Pending
    });
    let busy_time = Duration::from_millis(60_900);
    network.uptime.timeout(busy_time, busy).await;
    assert_eq!(received(&mut far).matches("@ping").count(), 61);
    far.write_all(b"@pong 61 0\n").await.unwrap();
    assert!(!network.read_for(&mut link, seconds(1)).await && !link.is_broken());
    assert_eq!(*link.resume_state().unwrap().round_trip.lock(), None);
}

#[tokio::test(start_paused = true)]
async fn a_resumed_connection_counts_against_its_own_address() {
    let network = Network::new();
    let (mut link, _old_far) = network.connect_resumable(1);
    link.send("missed\n");
    let (mut newcomer, mut far) = network.connect(2);
    link.resume(newcomer.hand_over(0).unwrap(), network.uptime.now());
    drop(newcomer);
    network.read_for(&mut link, Duration::from_millis(10)).await;
    assert_eq!(received(&mut far), "@ok got=0\nmissed\n");
    assert_eq!(link.origin(), origin(2));
    assert_eq!(
        [1, 2].map(|host| network.gate.admit(origin(host)).is_ok()),
        [true, false]
    );
}
