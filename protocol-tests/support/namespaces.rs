//! Tests that need a network or a disk of their own. Each runs itself again, in new namespaces.

use crate::commands::command;

/// This machine's address in a network of its own.
pub const OWN_ADDRESS: &str = "192.0.2.1";
const INSIDE: &str = "MATCHLINE_TEST_IN_NAMESPACES";

/// For a test in which a client must not come from a loopback address.
pub fn in_own_network(test: impl FnOnce()) {
    let set_up = format!("ip link set lo up && ip address add {OWN_ADDRESS} dev lo && exec");
    run_inside("--net", &set_up, test);
}

/// Puts every temporary folder of the test on one disk of this size.
pub fn on_small_disk(megabytes: u32, test: impl FnOnce()) {
    let disk = tempfile::tempdir().unwrap();
    // The test is not left to be root, since a namespace has no `nobody` to run bots as.
    let set_up = format!(
        "export TMPDIR={} && mount -t tmpfs -o size={megabytes}m small $TMPDIR && \
         exec unshare --map-user=1000 --map-group=1000",
        disk.path().display()
    );
    run_inside("--mount", &set_up, test);
}

/// `set_up` is a line for `sh` that ends in a command to start the test's program with.
fn run_inside(namespace: &str, set_up: &str, test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let output = command(&format!(
        "unshare --map-root-user {namespace} sh -c '{set_up} \"$@\"' sh"
    ))
    .arg(std::env::current_exe().unwrap())
    .args([
        "--ignored",
        "--exact",
        std::thread::current().name().unwrap(),
    ])
    .env(INSIDE, "")
    .output()
    .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(printed.contains(" 1 passed"), "{printed}");
}
