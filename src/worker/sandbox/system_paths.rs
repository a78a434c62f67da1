//! The parts of the worker's own system that every bot may read.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Programs, libraries, and the plain facts of a system.
const SYSTEM: &str = "
    /usr /bin /sbin /lib /lib32 /lib64 /var/lib/gems /var/lib/ghc
    /etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d
    /etc/os-release /etc/localtime /etc/protocols /etc/services /etc/mime.types /etc/fonts
    /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/pki/java
    /etc/crypto-policies";

/// The entries of `/etc` in which toolchains keep their settings, up to any version or extension.
/// It is a list, and not all that any user may read, because tokens and passwords often lie in such
/// files too.
const TOOLCHAIN_SETTINGS: &str = "
    R ant clang dmd dotnet erlang fpc gradle groovy java julia jvm ldc luarocks matplotlibrc maven
    mono nim ocamlfind octave perl php pypy python racket ruby sbcl sbt scala tcltk";

/// Only those that exist, and that any user may read.
pub fn system_paths() -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = SYSTEM.split_whitespace().map(Into::into).collect();
    for entry in Path::new("/etc").read_dir()?.flatten() {
        if holds_toolchain_settings(&entry.file_name().to_string_lossy()) {
            paths.push(entry.path());
        }
    }
    paths.retain(|path| {
        path.metadata()
            .is_ok_and(|metadata| metadata.permissions().mode() & 0o004 != 0)
    });
    Ok(paths)
}

fn holds_toolchain_settings(name: &str) -> bool {
    let stem = name.split(|c: char| !c.is_ascii_alphabetic()).next();
    TOOLCHAIN_SETTINGS
        .split_whitespace()
        .any(|toolchain| Some(toolchain) == stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_known_whatever_their_version() {
        for name in ["java-17-openjdk", "python3.11", "fpc-3.2.2.cfg", "R"] {
            assert!(holds_toolchain_settings(name), "{name}");
        }
        for name in [
            "matchline",
            "pip.conf",
            "phpmyadmin",
            "environment",
            ".java",
        ] {
            assert!(!holds_toolchain_settings(name), "{name}");
        }
    }
}
