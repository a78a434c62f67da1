//! A TCP proxy with which a test cuts, delays or silences connections.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Gives clients one address, wherever the server behind it is.
pub struct Proxy {
    pub address: String,
    shared: Arc<ProxyState>,
}

#[derive(Default)]
struct ProxyState {
    target: Mutex<String>,
    /// One flag for each connection so far: whether it has gone silent.
    silent: Mutex<Vec<Arc<AtomicBool>>>,
    /// A connection is cut, in the middle of a line if need be, when one direction has carried this
    /// much.
    budget: AtomicUsize,
    delay: Mutex<Duration>,
    is_next_client_late: AtomicBool,
}

impl Proxy {
    pub fn to(target: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(ProxyState {
            target: target.into(),
            budget: usize::MAX.into(),
            ..ProxyState::default()
        });
        let proxy = Self {
            address: listener.local_addr().unwrap().to_string(),
            shared: shared.clone(),
        };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let _ = shared.connect(client);
            }
        });
        proxy
    }

    pub fn retarget(&self, target: String) {
        *self.shared.target.lock().unwrap() = target;
    }

    pub fn cut_after(&self, bytes: usize) {
        self.shared.budget.store(bytes, SeqCst);
    }

    /// Makes later connections hold back what they carry, in each direction.
    pub fn delay(&self, delay: Duration) {
        *self.shared.delay.lock().unwrap() = delay;
    }

    /// The next client's first bytes reach the server only once that has spoken.
    pub fn hold_up_next_client(&self) {
        self.shared.is_next_client_late.store(true, SeqCst);
    }

    /// The present connections swallow everything from now on, and never close.
    pub fn go_silent(&self) {
        for silent in self.shared.silent.lock().unwrap().iter() {
            silent.store(true, SeqCst);
        }
    }

    pub fn connections(&self) -> usize {
        self.shared.silent.lock().unwrap().len()
    }
}

impl ProxyState {
    fn connect(&self, client: TcpStream) -> std::io::Result<()> {
        let server = TcpStream::connect(&*self.target.lock().unwrap())?;
        if self.is_next_client_late.swap(false, SeqCst) {
            server.peek(&mut [0])?;
        }
        let silent = Arc::<AtomicBool>::default();
        self.silent.lock().unwrap().push(silent.clone());
        for (from, to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
            let silent = silent.clone();
            let budget = self.budget.load(SeqCst);
            let delay = *self.delay.lock().unwrap();
            to.set_nodelay(true)?;
            std::thread::spawn(move || forward(from, to, &silent, budget, delay));
        }
        Ok(())
    }
}

fn forward(
    from: TcpStream,
    mut to: TcpStream,
    silent: &AtomicBool,
    budget: usize,
    delay: Duration,
) {
    let mut from = from.take(budget as u64);
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        std::thread::sleep(delay);
        if !silent.load(SeqCst) && to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    while silent.load(SeqCst) {
        std::thread::park();
    }
    let _ = to.shutdown(Shutdown::Both);
    let _ = from.get_ref().shutdown(Shutdown::Both);
}
