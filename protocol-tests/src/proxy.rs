//! A stretch of network that a test controls.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Gives clients one address, wherever the server behind it is.
pub struct Proxy {
    pub address: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    target: Mutex<String>,
    /// One flag for each connection so far: whether it has gone silent.
    silent: Mutex<Vec<Arc<AtomicBool>>>,
    /// A connection is cut, in the middle of a line if need be, when one direction has carried this much.
    budget: AtomicUsize,
    delay: Mutex<Duration>,
}

impl Proxy {
    pub fn to(target: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared { target: target.into(), budget: usize::MAX.into(), ..Shared::default() });
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), shared: shared.clone() };
        std::thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = shared.connect(client)));
        proxy
    }

    pub fn retarget(&self, target: String) {
        *self.shared.target.lock().unwrap() = target;
    }

    pub fn cut_after(&self, bytes: usize) {
        self.shared.budget.store(bytes, SeqCst);
    }

    /// In each direction.
    pub fn delay(&self, delay: Duration) {
        *self.shared.delay.lock().unwrap() = delay;
    }

    /// The present connections swallow everything from now on, and never close.
    pub fn go_silent(&self) {
        self.shared.silent.lock().unwrap().iter().for_each(|silent| silent.store(true, SeqCst));
    }

    pub fn connections(&self) -> usize {
        self.shared.silent.lock().unwrap().len()
    }
}

impl Shared {
    fn connect(&self, client: TcpStream) -> std::io::Result<()> {
        let (server, silent) = (TcpStream::connect(&*self.target.lock().unwrap())?, Arc::<AtomicBool>::default());
        self.silent.lock().unwrap().push(silent.clone());
        for (from, to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
            let (silent, budget, delay) = (silent.clone(), self.budget.load(SeqCst), *self.delay.lock().unwrap());
            to.set_nodelay(true)?;
            std::thread::spawn(move || carry(from, to, &silent, budget, delay));
        }
        Ok(())
    }
}

fn carry(from: TcpStream, mut to: TcpStream, silent: &AtomicBool, budget: usize, delay: Duration) {
    let (mut from, mut buffer) = (from.take(budget as u64), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        std::thread::sleep(delay);
        if !silent.load(SeqCst) && to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    while silent.load(SeqCst) {
        std::thread::park();
    }
    let _ = (to.shutdown(Shutdown::Both), from.get_ref().shutdown(Shutdown::Both));
}
