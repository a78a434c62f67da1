//! The program that an engine starts in place of a bot.
//!
//! It hands its stdin and stdout over to the keeper, and then only waits. So an engine that stops
//! and continues its bots holds up no line, and one that kills a bot closes its socket.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::Context;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::messages::program_of;

/// The first argument of a stub's process. The socket and the seat follow it.
pub const STUB_ARGUMENT: &str = "--engine-stub";

/// What a stub gives the keeper.
pub struct Handover {
    pub seat: usize,
    pub stdin: OwnedFd,
    pub stdout: OwnedFd,
}

/// Writes the script that becomes the stub: in Python if its name says so, and else for `sh`.
pub fn write(path: &Path, socket: &Path, seat: usize) -> anyhow::Result<()> {
    let program = program_of(&std::process::id().to_string())?;
    let words = [
        program.display().to_string(),
        STUB_ARGUMENT.into(),
        socket.display().to_string(),
        seat.to_string(),
    ];
    let script = if path.extension().is_some_and(|it| it == "py") {
        let words = serde_json::json!(words);
        format!(
            "#!/usr/bin/env python3\nimport os\nos.execv({}, {words})\n",
            words[0]
        )
    } else {
        format!("#!/bin/sh\nexec {}\n", shell_words::join(words))
    };
    fs::create_dir(path.parent().context("a stub has a folder")?)?;
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o700)
        .open(path)?;
    Ok(file.write_all(script.as_bytes())?)
}

pub fn run() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(2);
    let mut socket = UnixStream::connect(arguments.next().context("no socket")?)?;
    let seat: u8 = arguments
        .next()
        .context("no seat")?
        .to_string_lossy()
        .parse()?;
    let (stdin, stdout) = (io::stdin(), io::stdout());
    let streams = [stdin.as_fd(), stdout.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(&streams));
    sendmsg(
        &socket,
        &[IoSlice::new(&[seat])],
        &mut ancillary,
        SendFlags::empty(),
    )?;
    // The engine must see the end of the bot's output even while it has this process stopped.
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nothing)?;
    rustix::stdio::dup2_stdout(&nothing)?;
    let _ = io::copy(&mut socket, &mut io::sink());
    Ok(())
}

/// The keeper's side of [`run`]. It does not wait.
pub fn receive(socket: impl AsFd) -> io::Result<Handover> {
    let mut seat = [0];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    recvmsg(
        socket,
        &mut [IoSliceMut::new(&mut seat)],
        &mut ancillary,
        RecvFlags::empty(),
    )?;
    if let Some(RecvAncillaryMessage::ScmRights(mut streams)) = ancillary.drain().next()
        && let Some((stdin, stdout)) = streams.next().zip(streams.next())
    {
        for stream in [&stdin, &stdout] {
            rustix::io::ioctl_fionbio(stream, true)?;
        }
        let seat = seat[0].into();
        return Ok(Handover {
            seat,
            stdin,
            stdout,
        });
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}
