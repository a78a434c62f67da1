//! Tests in which a client must not come from a loopback address.

use crate::commands::command;

/// This machine's address in a network of its own.
pub const OWN_ADDRESS: &str = "192.0.2.1";
const INSIDE: &str = "MATCHLINE_TEST_IN_OWN_NETWORK";

/// Runs the calling test again in a new network namespace, and only there runs `test`.
pub fn in_own_network(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let set_up = format!("ip link set lo up && ip address add {OWN_ADDRESS} dev lo");
    let output = command(&format!(
        "unshare --map-root-user --net sh -c '{set_up} && exec \"$@\"' sh"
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
