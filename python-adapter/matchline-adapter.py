#!/usr/bin/env python3
"""Connects a bot that speaks on stdin and stdout to a Matchline server.

    python3 matchline-adapter.py --join LINK
    python3 matchline-adapter.py pentago --vs house -- python3 bot.py
    python3 matchline-adapter.py pentago --tournament cup -- ./bot
    python3 matchline-adapter.py pentago --submit my-bot

Each match prints one line of results. The exit status is 0 when the matches were played, won or
lost; 1 when the server could not be reached or the bot could not be started; and 2 on wrong usage.
It needs Python 3.9 or later and nothing else, and shares its saved tokens with matchline-adapter.
"""

# This is also the reference client of the protocol. Each part uses only those before it:
#
#   lines and failures -> saved files -> the connection -> logging in
#   -> bots -> playing -> handing in -> the command line
#
# Licensed under MIT or Apache-2.0, at your option.

from __future__ import annotations

import argparse
import asyncio
import base64
import contextlib
import ctypes
import fnmatch
import hashlib
import io
import ipaddress
import json
import logging
import math
import os
import re
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import deque
from collections.abc import Awaitable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn, TypeVar, cast

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

T = TypeVar("T")
Options = argparse.Namespace

# ---------------------------------------------------------------------------------------------
# Lines and failures
# ---------------------------------------------------------------------------------------------

LONGEST_LINE = 1 << 20
# What the server trims from a line. An `@` behind it would otherwise make a bot's line a command.
PADDING = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
# The refusals after which trying again may help.
TEMPORARY_CAUSES = {
    "shutdown",
    "storage",
    "server-full",
    "too-fast",
    "room-changed",
    "idle",
    "name-in-use",
}


class Control:
    """A line of the form `@WORD key=value ... text=...`."""

    def __init__(self, line: str) -> None:
        self.word, _, self.rest = printable(line[1:]).partition(" ")
        head, has_text, text = f" {self.rest}".partition(" text=")
        self.fields = dict(pair.split("=", 1) for pair in head.split() if "=" in pair)
        if has_text:
            self.fields["text"] = text

    def __getitem__(self, key: str) -> str:
        return self.fields.get(key, "")

    def number(self, key: str) -> int:
        return int(self[key]) if self[key].isdecimal() else 0


class Failure(Exception):
    """What the user is told, with its remedy."""

    cause = ""
    is_temporary = False


class Lost(Failure):
    is_temporary = True

    def __init__(self, why: str = "the connection to the server is lost") -> None:
        super().__init__(why)


class Refused(Failure):
    """An `@error`, an `@unqueued` or a `@bye`."""

    def __init__(self, line: Control) -> None:
        self.cause = "shutdown" if line.word == "bye" else line["reason"] or line["code"]
        self.is_temporary = self.cause in TEMPORARY_CAUSES
        refusal = f"the server refused ({line['code']}): {line['text']}"
        super().__init__(refusal if line["code"] else f"the server ended the wait ({self.cause})")


class Lines:
    """Splits a stream into trimmed lines. One that is not text becomes a move of no game."""

    def __init__(self, stream: asyncio.StreamReader, padding: str = PADDING) -> None:
        self.stream = stream
        self.padding = padding
        self.ready: deque[str] = deque()
        self.unfinished = bytearray()
        self.is_skipping = False

    async def read_more(self) -> bool:
        """Returns False at the end of the stream."""
        chunk = await self.stream.read(1 << 16)
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            self.extend(ending)
            self.end_line()
        self.extend(rest)
        return bool(chunk)

    def extend(self, piece: bytes) -> None:
        if not self.is_skipping:
            self.unfinished += piece
        if len(self.unfinished) > LONGEST_LINE + len("@\r"):
            self.ready.append(f"(a line longer than {LONGEST_LINE} bytes)")
            self.unfinished.clear()
            self.is_skipping = True

    def end_line(self) -> None:
        try:
            if not self.is_skipping:
                self.ready.append(self.unfinished.decode().strip(self.padding))
        except UnicodeDecodeError:
            self.ready.append("(a line that is not UTF-8)")
        self.unfinished.clear()
        self.is_skipping = False


def printable(text: str) -> str:
    """Spells out the characters that could steer a terminal."""
    unsafe = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
    return re.sub(unsafe, lambda found: f"\\u{{{ord(found[0]):x}}}", text)


def say(message: object) -> None:
    """Stdout is kept for results."""
    with contextlib.suppress(OSError):
        print(f"matchline-adapter: {message}", file=sys.stderr, flush=True)


ALREADY_SAID: set[str] = set()


def say_once(kind: str, message: str) -> None:
    if kind not in ALREADY_SAID:
        ALREADY_SAID.add(kind)
        say(message)


def print_result(line: Control) -> None:
    try:
        print(line.rest, flush=True)
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()
        raise Failure(f"cannot write the result to stdout: {error}") from error


async def ends_within(seconds: float, task: asyncio.Future[T]) -> bool:
    """It counts short steps, so that a laptop that has slept has used up only one."""
    for _ in range(math.ceil(seconds / 0.1)):
        done, _ = await asyncio.wait([task], timeout=0.1)
        if done:
            return True
    return False


async def within(seconds: float, work: Awaitable[T], failure: Failure | None = None) -> T:
    task = asyncio.ensure_future(work)
    try:
        if await ends_within(seconds, task):
            return task.result()
        raise failure or Lost()
    finally:
        task.cancel()


# ---------------------------------------------------------------------------------------------
# Saved files, which the full adapter shares
# ---------------------------------------------------------------------------------------------


def config_folder() -> Path:
    if "MATCHLINE_CONFIG_DIR" in os.environ:
        return Path(os.environ["MATCHLINE_CONFIG_DIR"])
    if sys.platform == "win32":
        base = os.environ.get("APPDATA") or "~/AppData/Roaming"
    elif sys.platform == "darwin":
        base = "~/Library/Application Support"
    else:
        base = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return Path(os.path.expanduser(base), "matchline")


def unwritable(path: Path, error: OSError) -> Failure:
    return Failure(f"cannot use {path}: {error}; set MATCHLINE_CONFIG_DIR to a writable folder")


def read_saved(path: Path) -> str | None:
    try:
        return path.read_text("utf-8", "replace").strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unwritable(path, error) from error


def save(path: Path, text: str) -> None:
    """Another adapter that reads the file meanwhile gets the old text or the new."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text + "\n", "utf-8")
        draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from error


def open_private(path: Path) -> IO[bytes]:
    """Opens a file to read and to append to, and creates it for its owner alone."""
    return open(path, "a+b", 0, opener=lambda name, flags: os.open(name, flags, 0o600))


def try_lock(file: IO[bytes]) -> bool:
    """The lock lasts until the file is closed."""
    file.seek(0)
    try:
        if sys.platform == "win32":
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


# ---------------------------------------------------------------------------------------------
# The connection
# ---------------------------------------------------------------------------------------------

LOBBY_PORT = 7400
TLS_PORT = 7443
CONNECTING_SECONDS = 5
# A lobby greets in plain text if a handshake is slow to reach it, as after a lost packet.
HANDSHAKE_TRIES = 4
ANSWER_SECONDS = 30
# The server pings once a second, so a connection that is quiet for this long is dead.
QUIET_SECONDS = 4
# On a slow link, pings wait behind a game's output. So while bytes come, a pong is sent this
# often even with no ping.
PONG_SECONDS = 0.5
LONGEST_FREEZE_SECONDS = 600
# In an outage a new try may begin this often, while earlier ones go on.
STEP_SECONDS = 0.4


class Peer(NamedTuple):
    """Where the server has answered, so that dialling it again needs no name server."""

    family: socket.AddressFamily
    address: tuple[Any, ...]


class Dialler:
    """Reaches the server, and makes sure that it is the right one."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.host, self.port = split_address(options.server, options.tls)
        self.shown = f"{self.host}:{self.port}"
        self.key = server_key(self.host, self.port, options.tls)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if options.ca:
            try:
                pem = options.ca.read_text("ascii", "ignore")
                self.context.load_verify_locations(cadata=pem)
            except (OSError, ValueError) as error:
                raise Failure(f"cannot use {options.ca}: {error}; give --ca a PEM file") from error
        else:
            # The certificate is checked after the handshake, before anything is sent.
            self.context.check_hostname = False
            self.context.verify_mode = ssl.CERT_NONE

    async def open(self) -> Connection:
        try:
            connected = await asyncio.to_thread(
                socket.create_connection, (self.host, self.port), CONNECTING_SECONDS
            )
        except (OSError, UnicodeError) as error:
            raise Lost(
                f"no server answers at {self.shown}; check the network, start one with "
                f"`matchline serve`, or give another --server: {error}"
            ) from error
        return await within(2 * CONNECTING_SECONDS, self.greet(connected), self.not_a_lobby())

    async def greet(self, connected: socket.socket) -> Connection:
        """Waits, without a limit, for the server's `@hello`."""
        options = self.options
        try:
            peer = Peer(connected.family, connected.getpeername())
            is_local = ipaddress.ip_address(peer.address[0]).is_loopback
            is_asked_for = options.tls or options.fingerprint or options.ca
            uses_tls = is_asked_for or not (is_local or options.no_tls)
            reader, writer = await self.open_streams(
                connected, peer, self.context if uses_tls else None
            )
        except ssl.SSLCertVerificationError as error:
            raise Failure(
                f"cannot trust {self.shown}: its certificate is refused ({error.verify_message}). "
                "Give the --fingerprint that the server prints, or with --ca the authority that "
                "signed a current certificate for this host name"
            ) from error
        except ssl.SSLError as error:
            raise Lost(
                f"{self.shown} does not speak TLS ({error.reason}); give --tls and the port that "
                "the server lists as `tls`, or --no-tls to send everything in the clear"
            ) from error
        except OSError as error:
            raise Lost() from error
        server = Connection(reader, writer, peer)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(server.close)
            if uses_tls:
                certificate = writer.get_extra_info("ssl_object").getpeercert(True)
                await self.check_certificate(certificate, peer)
            greeting = await server.next()
            if not isinstance(greeting, Control) or greeting.word not in ("hello", "error"):
                raise self.not_a_lobby()
            if greeting.word == "error":
                raise Refused(greeting)
            on_failure.pop_all()
        return server

    async def open_streams(
        self, connected: socket.socket, peer: Peer, context: ssl.SSLContext | None
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Makes the handshake of TLS, if there is a context. It may dial again for that."""
        host = self.host if context else None
        tries_left = HANDSHAKE_TRIES
        while True:
            tune(connected)
            try:
                return await asyncio.open_connection(
                    sock=connected, ssl=context, server_hostname=host
                )
            except ssl.SSLError as error:
                tries_left -= 1
                if not tries_left or isinstance(error, ssl.SSLCertVerificationError):
                    raise
            connected = await connect_again(peer)

    async def check_certificate(self, certificate: bytes, peer: Peer) -> None:
        """Takes the one that is given or remembered, one with an authority, or a first one."""
        options = self.options
        found = hashlib.sha256(certificate).hexdigest()
        path = config_folder() / "certificates" / self.key

        def refuse(why: str) -> NoReturn:
            raise Failure(f"cannot trust {self.shown}: its certificate {why}")

        if options.fingerprint not in (None, found):
            refuse("does not have that fingerprint; compare it with the one the server printed")
        if not options.fingerprint and not options.ca:
            remembered, linked = read_saved(path), options.linked_fingerprint
            if remembered == found and linked in (None, found):
                return
            if remembered is None and linked == found:
                save(path, found)
            elif not await self.has_authority(certificate, peer):
                if linked not in (None, found):
                    refuse("is not the one in the link; ask the organiser for a new link")
                # Even with a link, since one who poses as the server can forge its pages too.
                if remembered is not None:
                    refuse(
                        "has changed, so someone may be posing as the server. Nothing was sent. "
                        "Ask the organiser for the server's fingerprint, and give it once with "
                        "--fingerprint"
                    )
                save(path, found)
                say(
                    "first use of this server; its certificate is remembered, with the "
                    f"fingerprint {found}"
                )
        # The rest need no memory, so they also work where nothing can be written.
        with contextlib.suppress(Failure):
            if read_saved(path) != found:
                save(path, found)

    async def has_authority(self, certificate: bytes, peer: Peer) -> bool:
        """Python checks a certificate only in a handshake, so this makes a second one."""
        system = ssl.create_default_context()
        if sys.platform == "darwin":
            # The Python from python.org does not look for the system's certificates.
            with contextlib.suppress(OSError):
                system.load_verify_locations("/etc/ssl/cert.pem")
        try:
            _, writer = await self.open_streams(await connect_again(peer), peer, system)
        except ssl.SSLCertVerificationError:
            return False
        except OSError as error:
            raise Lost() from error
        checked: bytes = writer.get_extra_info("ssl_object").getpeercert(True)
        writer.transport.abort()
        return checked == certificate

    def not_a_lobby(self) -> Lost:
        return Lost(
            f"{self.shown} does not answer as a Matchline lobby; give the port that the server "
            "lists as `lobby`, or its `tls` port with --tls"
        )


def server_key(host: str, port: int, wants_tls: bool) -> str:
    """Names the saved files of a server, by its lobby's port, whichever of its ports is used."""
    host = "localhost" if host == "127.0.0.1" else re.sub(r"[:/\\]", "-", host.lower())
    keys = [f"{host}_{port}", f"{host}_{(port - TLS_PORT + LOBBY_PORT) % 65536}"]
    if port in (LOBBY_PORT, TLS_PORT):
        return f"{host}_{LOBBY_PORT}"
    # The lobby's port takes TLS too, so any other port may be either.
    if wants_tls:
        keys.reverse()
    folders = [config_folder() / "tokens", config_folder() / "certificates"]
    in_use = (key for key in keys if any(os.path.exists(folder / key) for folder in folders))
    return next(in_use, keys[0])


async def connect_again(peer: Peer) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        fresh = on_failure.enter_context(socket.socket(peer.family))
        fresh.setblocking(False)
        connecting = asyncio.get_running_loop().sock_connect(fresh, peer.address)
        await within(CONNECTING_SECONDS, connecting)
        on_failure.pop_all()
    return fresh


def tune(connected: socket.socket) -> None:
    """Lines leave at once, and a dead network is noticed even when there are no pings."""
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connected.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    # Each system has only some of these.
    for option, seconds in [("TCP_KEEPIDLE", 2), ("TCP_KEEPALIVE", 2), ("TCP_KEEPINTVL", 1)]:
        with contextlib.suppress(AttributeError, OSError):
            connected.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), seconds)


def split_address(address: str, wants_tls: bool) -> tuple[str, int]:
    host, colon, port = address.strip().rpartition(":")
    # A colon inside an IPv6 address does not start a port.
    if not colon or (":" in host and not host.endswith("]")):
        return address.strip().strip("[]"), TLS_PORT if wants_tls else LOBBY_PORT
    if not port.isdecimal() or int(port) > 65535:
        raise Failure(f"{address} has no valid port; write --server HOST:PORT")
    return host.strip("[]"), int(port)


class Connection:
    """A session with the server. When its socket is replaced, its lines go on where they were."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, peer: Peer
    ) -> None:
        # Spaces may be part of a map.
        self.lines = Lines(reader, padding="\r")
        self.writer = writer
        self.outgoing = bytearray()
        self.peer = peer
        # The rest is used once the session is resumable.
        self.secret = ""
        self.grace_seconds = 0.0
        self.unconfirmed: deque[str] = deque()
        self.confirmed = 0
        self.received = 0
        self.last_pong = time.monotonic()

    def send(self, line: str) -> None:
        if self.secret:
            self.unconfirmed.append(line)
        self.write(line)

    def write(self, line: str) -> None:
        """Lines that are ready together leave together."""
        if not self.outgoing:
            asyncio.get_running_loop().call_soon(self.flush)
        self.outgoing += f"{line}\n".encode()

    def flush(self) -> None:
        if not self.writer.is_closing():
            self.writer.write(bytes(self.outgoing))
        self.outgoing.clear()

    async def next(self) -> Control | str:
        """The next control line or game line. Pings are answered here."""
        while True:
            line = await self.next_or_ping()
            if not isinstance(line, Control) or line.word != "ping":
                return line

    async def next_or_ping(self) -> Control | str:
        while not self.lines.ready:
            if self.secret and time.monotonic() - self.last_pong >= PONG_SECONDS:
                self.pong(0)
            reading = self.lines.read_more()
            try:
                if not await (within(QUIET_SECONDS, reading) if self.secret else reading):
                    raise Lost()
            except OSError as error:
                raise Lost() from error
        text = self.lines.ready.popleft()
        is_control = text.startswith("@") and not text.startswith("@@")
        line = Control(text) if is_control else text.removeprefix("@")
        if isinstance(line, Control) and line.word == "ping":
            self.confirm(line.number("got"))
            self.pong(line.number("id"))
        elif self.secret:
            self.received += 1
        return line

    def pong(self, ping_id: int) -> None:
        self.write(f"@pong {ping_id} {self.received}")
        self.last_pong = time.monotonic()

    def confirm(self, got: int) -> None:
        while self.confirmed < got and self.unconfirmed:
            self.unconfirmed.popleft()
            self.confirmed += 1

    async def read_until(self, word: str) -> Control:
        """Shows the `@info` lines on the way. A build may take minutes, so there is no limit."""
        while True:
            line = await self.next()
            if not isinstance(line, Control):
                continue
            if line.word == word:
                return line
            if line.word == "error":
                raise Refused(line)
            if line.word == "info":
                print(line["text"], file=sys.stderr, flush=True)

    async def ask(self, command: str) -> Control:
        self.send(command)
        return await within(ANSWER_SECONDS, self.read_until("ok"))

    async def become_resumable(self) -> None:
        granted = await self.ask("@resumable")
        self.secret = granted["secret"]
        self.grace_seconds = granted.number("grace") / 1000
        # The answer to the first ping tells the server the round trip before the first match.
        await self.next_or_ping()

    async def resume(self, dialler: Dialler) -> None:
        """Moves to a new socket, unless the server refuses, or stays away for too long."""
        self.close()
        outage = Outage(dialler, self.peer, self.grace_seconds)
        while True:
            fresh = await outage.next_connection()
            fresh.send(f"@resume {self.secret} {self.received}")
            try:
                resumed = await within(CONNECTING_SECONDS, fresh.read_until("ok"))
                break
            except Failure as failure:
                fresh.close()
                if not failure.is_temporary or failure.cause == "shutdown":
                    raise
                await asyncio.sleep(STEP_SECONDS)
        self.lines, self.writer = fresh.lines, fresh.writer
        self.outgoing.clear()
        self.confirm(resumed.number("got"))
        for line in self.unconfirmed:
            self.write(line)

    async def quit(self) -> None:
        """Waits a moment for the goodbye, so that the name is free when the adapter exits."""
        self.send("@quit")
        with contextlib.suppress(Failure):
            await within(1, self.read_until("bye"))
        self.close()

    def close(self) -> None:
        self.writer.transport.abort()


class Outage:
    """Dials a server that has gone away. It counts steps, so that a freeze of its own is one."""

    def __init__(self, dialler: Dialler, peer: Peer, grace_seconds: float) -> None:
        self.dialler = dialler
        self.peer = peer
        self.grace_steps = grace_seconds / STEP_SECONDS
        self.steps_left = max(LONGEST_FREEZE_SECONDS, grace_seconds) / STEP_SECONDS
        self.unreachable_steps = 0
        # How many sockets are connected, and wait for their greetings.
        self.waiting = 0

    async def next_connection(self) -> Connection:
        tries: set[asyncio.Future[Connection | None]] = set()
        silent_steps = 0
        try:
            while self.steps_left > 0 and self.unreachable_steps <= self.grace_steps:
                self.steps_left -= 1
                self.unreachable_steps += not self.waiting
                silent_steps = silent_steps + 1 if self.waiting else 0
                if silent_steps == round(QUIET_SECONDS / STEP_SECONDS):
                    self.unreachable_steps = 0
                    say(
                        "the server accepts connections but does not answer; waiting for it for "
                        f"up to {LONGEST_FREEZE_SECONDS // 60} minutes"
                    )
                # Each try stays in a frozen server's queue, so there the pauses double.
                if silent_steps != 1 and not silent_steps & (silent_steps - 1):
                    tries.add(asyncio.ensure_future(self.dial()))
                pause: asyncio.Future[Connection | None]
                pause = asyncio.ensure_future(asyncio.sleep(STEP_SECONDS))
                tries.add(pause)
                while not pause.done():
                    done, tries = await asyncio.wait(tries, return_when=asyncio.FIRST_COMPLETED)
                    for fresh in filter(None, (finished.result() for finished in done)):
                        return fresh
            raise Lost()
        finally:
            for unfinished in tries:
                unfinished.cancel()

    async def dial(self) -> Connection | None:
        """Whatever goes wrong may pass: a portal can answer in the server's place for a while."""
        with contextlib.suppress(Failure, OSError):
            connected = await connect_again(self.peer)
            self.waiting += 1
            try:
                return await self.dialler.greet(connected)
            finally:
                self.waiting -= 1
        return None


# ---------------------------------------------------------------------------------------------
# Logging in
# ---------------------------------------------------------------------------------------------

TOKENS_TRIED = 5


def tokens_in(text: str) -> list[str]:
    """The newest first."""
    return re.findall("[A-Za-z0-9]+", text)[::-1]


async def log_in(server: Connection, dialler: Dialler, options: Options) -> None:
    """Registers the name on its first use."""
    name = options.name
    from_environment = tokens_in(os.environ.get("MATCHLINE_TOKEN", ""))
    if not name:
        return
    if options.guest:
        await server.ask(f"@login {name}")
        return
    if from_environment and options.token is None:
        await server.ask(f"@login {name} {from_environment[0]}")
        return
    path = config_folder() / "tokens" / dialler.key / f"{name.lower()}.token"
    try:
        with await open_token_file(path) as file:
            saved = tokens_in(file.read().decode("ascii", "replace"))
            try:
                token = await find_token(server, saved, path, options)
            except Failure:
                if not saved:
                    with contextlib.suppress(OSError):
                        path.unlink()
                raise
            if token:
                # Earlier tokens stay in the file, in case their server comes back.
                file.write(f"\n{token}\n".encode())
                os.fsync(file.fileno())
                outcome = "logged in as" if options.token else "registered"
                say(f"{outcome} {name}; its token is in {path}")
    except OSError as error:
        raise unwritable(path, error) from error


async def open_token_file(path: Path) -> IO[bytes]:
    """The lock makes a second adapter with the same new name wait for the first one's token."""
    for folder in reversed(list(path.parents)[:3]):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    while True:
        file = open_private(path)
        # The first adapter deletes the file if it was refused.
        if try_lock(file) and path.exists():
            return file
        file.close()
        await asyncio.sleep(0.05)


async def find_token(
    server: Connection, saved: list[str], path: Path, options: Options
) -> str | None:
    """Logs in, and returns the token that worked if it has yet to be saved."""
    name = options.name
    if options.token is not None:
        given = tokens_in(options.token)[:1]
        if not given:
            raise Failure("--token has no token in it; copy it again")
        await server.ask(f"@login {name} {given[0]}")
        return None if given == saved[:1] else given[0]
    # A refused token may be from an earlier server at this address, so the name may be free.
    for token in saved[:TOKENS_TRIED]:
        try:
            await server.ask(f"@login {name} {token}")
            return None
        except Refused as refusal:
            if refusal.cause != "bad-token":
                raise
    try:
        return (await server.ask(f"@register {name}"))["token"]
    except Refused as refusal:
        if refusal.is_temporary:
            raise
        as_guest = "" if options.tournament else ", or play unrated with --guest"
        raise Failure(
            f"{refusal}\nIf the organiser gave you a link, --join that. Or give a token with "
            f"--token, in MATCHLINE_TOKEN or in {path}{as_guest}."
        ) from refusal


# ---------------------------------------------------------------------------------------------
# Bots
# ---------------------------------------------------------------------------------------------

STDOUT, STDERR = 1, 2
# How much of a failed bot's output is shown to its author.
TAIL_BYTES = 2048
TAIL_LINES = 12

if sys.platform == "win32":

    class ProcessTree:
        """A job, whose processes Windows ends when its handle closes or the adapter dies."""

        def __init__(self, root: int) -> None:
            kernel = ctypes.windll.kernel32
            self.job = kernel.CreateJobObjectW(None, None)
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
            limits = struct.pack("2qI2NINII6Q4N", 0, 0, 0x2000, *[0] * 16)
            kernel.SetInformationJobObject(self.job, 9, limits, len(limits))
            # PROCESS_SET_QUOTA and PROCESS_TERMINATE.
            process = kernel.OpenProcess(0x101, False, root)
            kernel.AssignProcessToJobObject(self.job, process)
            kernel.CloseHandle(process)

        def kill(self) -> None:
            ctypes.windll.kernel32.CloseHandle(self.job)

else:

    class ProcessTree:
        """A process group, and on Linux also the descendants that have left it."""

        def __init__(self, root: int) -> None:
            self.root = root

        def kill(self) -> None:
            self.kill_descendants(self.root)
            with contextlib.suppress(OSError):
                os.killpg(self.root, signal.SIGKILL)

        def kill_descendants(self, parent: int) -> None:
            with contextlib.suppress(OSError):
                for children in Path(f"/proc/{parent}/task").glob("*/children"):
                    for child in map(int, children.read_text().split()):
                        # A stopped process can neither start another child nor orphan one.
                        os.kill(child, signal.SIGSTOP)
                        self.kill_descendants(child)
                        os.kill(child, signal.SIGKILL)


class Process(asyncio.SubprocessProtocol):
    """A child, of which nothing survives once it has exited or been stopped."""

    def __init__(self, output: asyncio.StreamReader | None) -> None:
        loop = asyncio.get_running_loop()
        self.output = output
        self.tails = {STDOUT: b"", STDERR: b""}
        self.ended = {stream: loop.create_future() for stream in self.tails}
        self.exited: asyncio.Future[None] = loop.create_future()
        self.tree: ProcessTree | None = None
        # Stays None if it had to be killed.
        self.status: int | None = None

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        match_file: Path,
        output: asyncio.StreamReader | None = None,
        folder: Path | None = None,
    ) -> Process:
        environment = dict(os.environ, MATCHLINE_MATCH=str(match_file))
        environment.pop("MATCHLINE_TOKEN", None)
        _, process = await asyncio.get_running_loop().subprocess_exec(
            lambda: cls(output),
            *command,
            stdin=subprocess.PIPE if output else subprocess.DEVNULL,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        return process

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.SubprocessTransport, transport)
        self.tree = ProcessTree(self.transport.get_pid())
        if self.output:
            # So a bot that is not read blocks, as it would on a pipe.
            self.output.set_transport(self.pipe(STDOUT))

    def pipe(self, stream: int) -> asyncio.Transport:
        return cast(asyncio.Transport, self.transport.get_pipe_transport(stream))

    def pipe_data_received(self, stream: int, data: bytes) -> None:
        self.tails[stream] = (self.tails[stream] + data)[-TAIL_BYTES:]
        if stream == STDOUT and self.output:
            self.output.feed_data(data)

    def pipe_connection_lost(self, stream: int, _error: Exception | None) -> None:
        if stream in self.ended:
            self.ended[stream].set_result(None)
        if stream == STDOUT and self.output:
            self.output.feed_eof()

    def process_exited(self) -> None:
        if self.tree:
            self.status = self.transport.get_returncode()
        self.kill()
        self.exited.set_result(None)

    def kill(self) -> None:
        if self.tree:
            self.tree.kill()
            self.tree = None

    async def stop(self, after_seconds: float) -> None:
        try:
            await ends_within(after_seconds, self.exited)
        finally:
            self.kill()
            # A child that has escaped the kill may hold the pipes open.
            await ends_within(0.2, asyncio.gather(self.exited, *self.ended.values()))
            self.transport.close()

    def describe(self, shows_stdout: bool, if_killed: str = "was stopped") -> str:
        """How it ended, as words that follow "your bot", and the last of its output."""
        if self.status is None:
            words = if_killed
        elif self.status < 0:
            words = f"ended with signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            words = f"ended with exit status {self.status}"
        for name, stream in [("stdout", STDOUT), ("stderr", STDERR)]:
            lines = self.tails[stream].decode("utf-8", "replace").rstrip().splitlines()
            if lines and (shows_stdout or stream == STDERR):
                words += f"\n  the last of its {name}:"
                words += "".join(f"\n  | {printable(line)}" for line in lines[-TAIL_LINES:])
        return words


def why_it_cannot_start(program: Path) -> str | None:
    """Finds what would keep a file from running, without running it."""
    try:
        with program.open("rb") as file:
            first_line = file.readline(512)
    except OSError:
        return "there is no such program; check the path, and give arguments as separate words"
    if program.suffix == ".py" and b"#!" not in first_line[:5]:
        return f"put its interpreter before it, as in python3 {program}"
    if not os.access(program, os.X_OK):
        return f"it is not executable; run chmod +x {program}"
    if first_line.startswith(b"\xef\xbb\xbf#!"):
        return "a byte-order mark hides its #! line; save it as UTF-8 without one"
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        return "it was saved with CRLF line endings, which spoil its #! line; save it with LF"
    return None


class ProgramBot:
    """A bot that runs for the whole match, and speaks on stdin and stdout."""

    def __init__(self, process: Process, output: asyncio.StreamReader) -> None:
        self.process = process
        self.lines = Lines(output)
        self.has_had_input = False

    @classmethod
    async def start(cls, command: list[str], match_file: Path) -> ProgramBot:
        program = command[0]
        if sys.platform == "win32" and program == "python3":
            command = [sys.executable, *command[1:]]
        output = asyncio.StreamReader()
        try:
            return cls(await Process.start(command, match_file, output), output)
        except OSError as error:
            why = why_it_cannot_start(Path(program)) or (
                f"{error.strerror}; write a file in this folder as ./{Path(program).name}, and put "
                "a script's interpreter before it, as in python3 bot.py"
            )
            raise Failure(f"cannot start {program}: {why}") from error

    def send(self, line: str) -> None:
        self.has_had_input = True
        pipe = self.process.pipe(0)
        if not pipe.is_closing():
            pipe.write(f"{line}\n".encode())

    async def next_line(self) -> str | None:
        while not self.lines.ready:
            if not await self.lines.read_more():
                if not self.lines.unfinished:
                    return None
                self.lines.end_line()
        return self.lines.ready.popleft()

    def explain_silence(self) -> str:
        if self.process.tails[STDOUT]:
            return "printed no whole line: does its reply end with a newline?"
        return "printed nothing: is stdout flushed?"

    def has_played_ahead(self) -> bool:
        """Whether a bot that has ended printed its moves and exited, which is allowed."""
        return bool(self.process.tails[STDOUT]) and not self.process.status

    async def stop(self, may_be_failing: bool = False) -> str | None:
        """Returns how it ended, if there is more to say than that it was stopped."""
        process = self.process
        has_closed_stdout = process.ended[STDOUT].done()
        await process.stop(0.5 if may_be_failing or has_closed_stdout else 0)
        has_stderr = bool(process.tails[STDERR])
        # After any input stdout holds moves, so it is shown only if stderr has nothing.
        shows_stdout = bool(process.status) and not (self.has_had_input and has_stderr)
        if has_closed_stdout:
            return process.describe(shows_stdout, if_killed="closed its stdout")
        return process.describe(shows_stdout) if process.status is not None or has_stderr else None


class DirectoryBot:
    """A Mafia bot whose `./run` is run afresh for each block of lines, and speaks through files."""

    def __init__(self, folder: Path, run_seconds: float, match_file: Path) -> None:
        self.folder = folder
        self.run_seconds = run_seconds
        self.match_file = match_file
        self.input: asyncio.Queue[str] = asyncio.Queue()
        self.knows_players = False
        if why := why_it_cannot_start(folder / "run"):
            raise Failure(f"cannot start {folder / 'run'}: {why}")
        self.shell = shutil.which("sh") or ""
        if not self.shell:
            raise Failure(
                "a directory bot needs sh on the PATH; install Git for Windows, and run this in "
                "its Git Bash"
            )
        with self.writing():
            self.lock = (folder / ".matchline.lock").open("ab")
            if not try_lock(self.lock):
                raise Failure(f"{folder} is in use by another match; give each its own copy")
            for name in ("players", "from_server", "to_server"):
                (folder / name).touch()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Failure(f"{error}; the bot's directory must be writable") from error

    def send(self, line: str) -> None:
        self.input.put_nowait(line)

    async def next_block(self) -> bytes:
        block = ""
        while line := await self.input.get():
            block += f"{line}\n"
        return block.encode()

    async def next_line(self) -> str | None:
        with self.writing():
            if not self.knows_players:
                _own_name, _, players = (await self.next_block()).partition(b"\n")
                (self.folder / "players").write_bytes(players)
                self.knows_players = True
            (self.folder / "from_server").write_bytes(await self.next_block())
            (self.folder / "to_server").write_bytes(b"")
            return await self.run()

    async def run(self) -> str:
        """A run that fails answers with a blank line."""
        process = await Process.start(
            [self.shell, "-c", "./run"], self.match_file, folder=self.folder
        )
        await process.stop(self.run_seconds)
        written = asyncio.StreamReader()
        with contextlib.suppress(FileNotFoundError), (self.folder / "to_server").open("rb") as file:
            written.feed_data(file.read(1 << 16))
        written.feed_eof()
        if process.status is None:
            kind, why = "overran", f"took more than {self.run_seconds:g}s"
        elif process.status:
            kind, why = "failed", process.describe(shows_stdout=True)
        elif written.at_eof() and process.tails[STDOUT].startswith((b"say ", b"vote ")):
            kind, why = "stdout", "printed its answer on stdout; write it to the file to_server"
        else:
            lines = Lines(written)
            await lines.read_more()
            lines.end_line()
            return next(filter(None, lines.ready), "")
        say_once(kind, f"./run answered nothing, because it {why}")
        return ""

    def explain_silence(self) -> str:
        return "has not finished its first run"

    def has_played_ahead(self) -> bool:
        return False

    async def stop(self, may_be_failing: bool = False) -> str | None:
        self.lock.close()
        return None


# ---------------------------------------------------------------------------------------------
# Playing
# ---------------------------------------------------------------------------------------------

# How many lines a bot may be ahead of the server. Past that it is not read, and so blocks.
WINDOW = 256
# The first bot is watched before it is queued, so that `python3 missing.py` costs nobody a match.
STARTUP_WATCH_SECONDS = 0.3
RETRY_SECONDS = 20
MOST_ABORTS_IN_A_ROW = 3


class Relay:
    """Carries one match between the server and a fresh bot."""

    def __init__(self, bot: ProgramBot | DirectoryBot, match_file: Path) -> None:
        self.bot = bot
        self.match_file = match_file
        # Both are known once the match has begun.
        self.server: Connection | None = None
        self.match_id = ""
        self.early_lines: list[str] = []
        self.is_out = False
        self.from_server = self.taken = self.with_text = self.blank = 0
        self.window_moved = asyncio.Event()
        self.reading = asyncio.ensure_future(self.read_bot())

    async def read_bot(self) -> None:
        while (line := await self.bot.next_line()) is not None:
            while self.is_out or not self.is_within_window():
                self.window_moved.clear()
                await self.window_moved.wait()
            self.with_text += bool(line)
            self.blank += not line
            self.to_server(f"@{line}" if line.startswith("@") else line)
        if not self.server:
            ending = await self.bot.stop()
            if not self.bot.has_played_ahead():
                raise Failure(f"before any match, your bot {ending}")
        self.to_server("@hangup")

    def is_within_window(self) -> bool:
        """Some games skip blank lines, so those have a window of their own."""
        is_near_its_prompts = (
            self.with_text < self.from_server + WINDOW
            and self.blank < 4 * self.from_server + WINDOW
        )
        return is_near_its_prompts or self.with_text + self.blank < self.taken + WINDOW

    def to_server(self, line: str) -> None:
        if self.server:
            self.server.send(line)
        else:
            self.early_lines.append(line)

    def hear(self, line: Control | str, server: Connection) -> None:
        self.window_moved.set()
        if not isinstance(line, Control):
            self.from_server += 1
            self.bot.send(line)
        elif line.word == "taken":
            self.taken = line.number("lines")
        elif line.word == "out":
            self.is_out = True
        elif line.word == "start":
            self.server, self.match_id = server, line["match"]
            self.write_match_file(line)
            for early in self.early_lines:
                server.send(early)

    def write_match_file(self, start: Control) -> None:
        details = {
            "match": start.number("match"),
            "game": start["game"],
            "seat": start.number("seat"),
            "players": start["players"].split(","),
        }
        settings = {key: value for key, value in start.fields.items() if key not in details}
        result = dict.fromkeys(["result", "reason", "fault", "seed", "text"])
        # Few bots read the file, so a full disk is no reason to stop a match.
        with contextlib.suppress(OSError):
            self.match_file.write_text(
                json.dumps({**details, "settings": settings, **result}) + "\n"
            )

    def explain_silence(self) -> None:
        if not self.with_text + self.blank:
            explanation = f"your bot {self.bot.explain_silence()}"
            say_once(explanation, explanation)

    async def stop(self, fault: str = "") -> None:
        """Stops the bot, and explains its fault if it had one."""
        if fault == "timeout":
            self.explain_silence()
        self.reading.cancel()
        await asyncio.wait([self.reading])
        ending = await self.bot.stop(may_be_failing=fault == "bad-reply")
        if fault and ending:
            say(f"your bot {ending}")


class Series:
    """Plays one match after another, over as many connections as it takes."""

    def __init__(self, options: Options, dialler: Dialler, match_file: Path) -> None:
        self.options = options
        self.dialler = dialler
        self.match_file = match_file
        self.server: Connection | None = None
        self.relay: Relay | None = None
        self.played = 0
        self.aborts_in_a_row = 0
        # Until the server has accepted a request to play, any failure but a full server is final.
        self.has_queued = False
        # The pauses that have been made since the server could last be used.
        self.pauses: list[float] = []

    async def play(self) -> None:
        try:
            while self.options.games is None or self.played < self.options.games:
                self.relay = relay = self.relay or await self.start_bot()
                try:
                    end = await self.play_match(relay)
                except Failure as failure:
                    await self.recover(failure, relay)
                    continue
                if not end:
                    return
                await relay.stop(end["fault"])
                self.relay = None
                print_result(end)
                await self.count(end)
        finally:
            if self.relay:
                await self.relay.stop()
            if self.server:
                await self.server.quit()

    async def start_bot(self) -> Relay:
        options = self.options
        if options.dir:
            bot = DirectoryBot(options.dir, options.run_timeout, self.match_file)
            return Relay(bot, self.match_file)
        return Relay(await ProgramBot.start(options.command, self.match_file), self.match_file)

    async def play_match(self, relay: Relay) -> Control | None:
        """Returns the `@end`, or None if there are no more matches for this entrant."""
        if not self.has_queued and await ends_within(STARTUP_WATCH_SECONDS, relay.reading):
            relay.reading.result()
        following = asyncio.ensure_future(self.follow_server(relay))
        try:
            await asyncio.wait([following, relay.reading], return_when=asyncio.FIRST_COMPLETED)
            if relay.reading.done():
                relay.reading.result()
            return await following
        finally:
            following.cancel()
            await asyncio.wait([following])

    async def follow_server(self, relay: Relay) -> Control | None:
        if not self.server:
            self.server = await self.dialler.open()
            await log_in(self.server, self.dialler, self.options)
            await self.server.become_resumable()
        server = self.server
        server.send(self.play_command())
        while True:
            line = await self.next_line(server)
            relay.hear(line, server)
            if not isinstance(line, Control):
                continue
            cause = line["code"] or line["reason"]
            if line.word == "end":
                return line
            if line.word == "ok":
                self.has_queued = True
                if self.pauses:
                    say("connected again")
                self.pauses.clear()
            elif line.word == "unqueued" and cause == "withdrawn":
                say("the organiser has withdrawn this entrant")
                return None
            elif line.word == "unqueued" and cause == "tournament-over":
                say("the tournament is over")
                return None
            elif cause == "opponent-left" and self.options.accept_challenges:
                server.send(self.play_command())
            # A hangup can cross the end of its match on the wire.
            elif line.word in ("error", "unqueued", "bye") and cause != "not-in-match":
                raise Refused(line)
            else:
                self.advise(line, relay)

    async def next_line(self, server: Connection) -> Control | str:
        while True:
            with contextlib.suppress(Lost):
                return await server.next()
            say("the connection is lost; reconnecting")
            try:
                await server.resume(self.dialler)
            except Refused as refusal:
                raise Lost() if refusal.cause == "no-session" else refusal from None
            say("resumed where it left off")

    def play_command(self) -> str:
        options = self.options
        keys = {
            "room": options.room,
            "vs": options.vs,
            "tournament": options.tournament,
            "seat": str(self.played) if options.rotate else None,
            "challenges": "all" if options.accept_challenges else None,
        }
        given = [f"{key}={value}" for key, value in keys.items() if value]
        return " ".join(["@play", options.game, *given, *options.set])

    def advise(self, line: Control, relay: Relay) -> None:
        options = self.options
        needs_others = not options.vs and not options.accept_challenges
        if line.word == "queued" and options.tournament:
            if line["waiting"] != "0":
                say_once("queued", f"entered in {options.tournament}; waiting for its matches")
        elif line.word == "queued" and needs_others and line["waiting"] != line["seats"]:
            say_once("queued", f"waiting for a match ({line['waiting']} of {line['seats']} seats)")
        elif line.word == "info" and line["warning"] == "overdue":
            relay.explain_silence()
        elif line.word == "info":
            say_once(line["warning"] or line["text"], line["text"])

    async def count(self, end: Control) -> None:
        """An aborted match is played again, but not without end."""
        options = self.options
        if end["result"] != "aborted":
            self.played += 1
            self.aborts_in_a_row = 0
            return
        # A tournament limits its own tries, and challengers decide how often a bot plays.
        if options.tournament or options.accept_challenges:
            return
        self.aborts_in_a_row += 1
        cause = f"{end['reason']}: {end['text']}"
        if options.games is None:
            pause = min(2 ** (self.aborts_in_a_row - 1), 60)
            say(f"the match was aborted ({cause}); trying again in {pause} s")
            # It leaves meanwhile, since the server would take its silence for an outage.
            if self.server:
                await self.server.quit()
            self.server = None
            await asyncio.sleep(pause)
        elif self.aborts_in_a_row == MOST_ABORTS_IN_A_ROW:
            raise Failure(
                f"{MOST_ABORTS_IN_A_ROW} matches in a row were aborted ({cause}); "
                "tell the organiser"
            )

    async def recover(self, failure: Failure, relay: Relay) -> None:
        """Waits before the next try, or gives up."""
        if relay.match_id:
            say(
                f"match {relay.match_id} was cut off before its result came; the server's site "
                "has it, if it was finished"
            )
            await relay.stop()
            self.relay = None
        may_retry = failure.is_temporary and (self.has_queued or failure.cause == "server-full")
        has_time = sum(self.pauses) < RETRY_SECONDS and failure.cause != "shutdown"
        if not may_retry or not (has_time or self.options.games is None):
            raise failure
        if not self.pauses:
            say(f"{failure}; reconnecting")
        if self.server:
            self.server.close()
        self.server = None
        self.pauses.append(min(2 * self.pauses[-1], 3) if self.pauses else 0.1)
        await asyncio.sleep(self.pauses[-1])


# ---------------------------------------------------------------------------------------------
# Handing in
# ---------------------------------------------------------------------------------------------

MOST_ENTRIES = 10_000
# What the server counts for a file or folder besides its bytes.
ENTRY_BYTES = 4096
# In base64, this many bytes fit the shortest line limit that a server may have.
BYTES_A_LINE = 192
LEFTOVERS = (".git", "__pycache__", ".matchline.lock", "matchline-adapter.py")
# What `python -m venv .` puts beside a bot's own files.
ENVIRONMENT_PARTS = ("pyvenv.cfg", "bin", "scripts", "include", "lib", "lib64")


class IgnoreRule(NamedTuple):
    """A line of a .gitignore."""

    depth: int
    parts: list[str]
    keeps: bool
    is_for_folders: bool


def read_ignore_rules(folder: Path, depth: int) -> Iterator[IgnoreRule]:
    path = folder / ".gitignore"
    for line in path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []:
        line = re.sub(r"(?<!\\)\s+$", "", line)
        if not line or line.startswith("#"):
            continue
        pattern = line.removeprefix("!").removesuffix("/").replace("[^", "[!")
        pattern = re.sub(r"\\([*?[])|\\(.)", lambda it: f"[{it[1]}]" if it[1] else it[2], pattern)
        parts = pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern]
        yield IgnoreRule(depth, parts, line.startswith("!"), line.endswith("/"))


def fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not names or not parts:
        return not names and not parts
    if parts[0] == "**":
        return len(parts) == 1 or fits(names, parts[1:]) or fits(names[1:], parts)
    return fnmatch.fnmatchcase(names[0], parts[0]) and fits(names[1:], parts[1:])


def tracked_by_git(root: Path) -> set[Path]:
    """With the folders that lead to them. There are none without git, or outside a repository."""
    # In a folder that came from someone else, git's settings could name programs to run.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z"]
    environment = dict(os.environ, GIT_ALLOW_PROTOCOL="")
    try:
        listing = subprocess.run(
            command, cwd=root, env=environment, capture_output=True, check=False
        ).stdout
    except OSError:
        return set()
    files = [Path(os.fsdecode(name)) for name in listing.split(b"\0") if name]
    return {path for file in files for path in (file, *file.parents)}


def is_environment(path: Path) -> bool:
    is_part = path.name.lower() in ENVIRONMENT_PARTS and (path.parent / "pyvenv.cfg").exists()
    return is_part or (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()


def select_files(root: Path) -> list[Path]:
    """What is handed in, with each folder before its contents. Tells the user what is not."""
    tracked = tracked_by_git(root)
    kept: list[Path] = []
    ignored: list[str] = []
    environments: list[str] = []
    leftovers: list[str] = []

    def add_folder(folder: Path, rules: list[IgnoreRule], is_ignored: bool) -> None:
        rules = [*rules, *read_ignore_rules(root / folder, len(folder.parts))]
        for name in sorted(os.listdir(root / folder)):
            path = folder / name
            is_folder = (root / path).is_dir() and not (root / path).is_symlink()
            verdicts = [True] + [
                rule.keeps
                for rule in rules
                if (is_folder or not rule.is_for_folders)
                and fits(path.parts[rule.depth :], rule.parts)
            ]
            is_wanted = verdicts[-1] and not is_ignored
            shown = printable(path.as_posix()) + "/" * is_folder
            if name in LEFTOVERS:
                leftovers.append(name)
            elif is_environment(root / path):
                environments.append(shown)
            elif not is_wanted and path not in tracked:
                ignored.append(shown)
            elif len(kept) == MOST_ENTRIES:
                raise Failure(
                    f"it has over {MOST_ENTRIES} files; name the needless ones in a .gitignore"
                )
            else:
                kept.append(path)
                if is_folder:
                    add_folder(path, rules, not is_wanted)

    add_folder(Path(), [], False)
    for reason, names in [
        (".gitignore says", ignored),
        ("a virtual environment", environments),
        ("always", sorted(set(leftovers))),
    ]:
        more = f", and {len(names) - 100} more" if len(names) > 100 else ""
        if names:
            say(f"Left out, as {reason}: {', '.join(names[:100])}{more}.")
    return kept


def add_to_archive(archive: tarfile.TarFile, root: Path, path: Path) -> None:
    source = root / path
    entry = tarfile.TarInfo(Path("bot", path).as_posix())
    if source.is_symlink():
        target = source.resolve()
        if not target.exists() or not target.is_relative_to(root):
            where = "outside the folder" if target.exists() else "nowhere"
            raise Failure(f"{path}: it is a link that leads {where}; copy that in, or remove it")
        entry.type = tarfile.SYMTYPE
        entry.linkname = Path(*[".."] * (len(path.parts) - 1), target.relative_to(root)).as_posix()
        archive.addfile(entry)
    elif source.is_dir():
        entry.type = tarfile.DIRTYPE
        archive.addfile(entry)
    elif source.is_file():
        entry.size = source.stat().st_size
        # Windows has no such mark, so there every file gets it.
        entry.mode = 0o755 if sys.platform == "win32" or source.stat().st_mode & 0o111 else 0o644
        with source.open("rb") as file:
            archive.addfile(entry, file)
    else:
        raise Failure(f"{path}: it is neither a file, a folder nor a link; remove it")


def pack(options: Options, limits: Control) -> bytes:
    """A tar in gzip, with the files `command` and `build`, and the bot's own under `bot/`."""
    root = options.submit.resolve()
    if not root.is_dir():
        raise Failure("it is no folder; give the bot's folder, and unpack a zip file first")
    paths = select_files(root)
    sizes = {path: (root / path).lstat().st_size for path in paths if (root / path).is_file()}

    def ensure_fits(what: str, size: int, limit: int) -> None:
        if size > limit:
            largest = sorted(sizes, key=lambda path: -sizes[path])[:3]
            raise Failure(
                f"it is too large: {what} may take {limit >> 20} MiB. Name what the bot does not "
                "need in a .gitignore, and do not let git track it. The largest files: "
                + ", ".join(f"{path} ({sizes[path] >> 10} KiB)" for path in largest)
            )

    unpacked = sum(sizes.values()) + len(paths) * ENTRY_BYTES
    ensure_fits("its files", unpacked, limits.number("disk_bytes"))
    packed = io.BytesIO()
    command = "".join(f"{word}\0" for word in options.command)
    with tarfile.open(
        fileobj=packed, mode="w:gz", compresslevel=6, format=tarfile.GNU_FORMAT, encoding="utf-8"
    ) as archive:
        for name, text in [("command", command), ("build", options.build or "")]:
            content = text.encode("utf-8", "replace")
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for path in [Path(), *paths]:
            add_to_archive(archive, root, path)
    ensure_fits("compressed, it", packed.tell(), limits.number("upload_bytes"))
    return packed.getvalue()


async def upload(server: Connection, packed: bytes) -> Control:
    """Returns the verdict."""
    say(f"uploading {math.ceil(len(packed) / 1024)} KiB")
    try:
        for start in range(0, len(packed), BYTES_A_LINE):
            server.send(base64.b64encode(packed[start : start + BYTES_A_LINE]).decode())
            if start % (256 * BYTES_A_LINE) == 0:
                await within(ANSWER_SECONDS, server.writer.drain())
        return await server.read_until("ok")
    except (Lost, OSError) as error:
        raise Failure(
            'the connection was lost before the verdict; see "Your bot" on the site, or run this '
            "again"
        ) from error


async def hand_in(options: Options, dialler: Dialler) -> int:
    server = await dialler.open()
    try:
        # This comes first, so that a server that hosts no bots refuses before a name is registered.
        limits = await server.ask("@hosting")
        await log_in(server, dialler, options)
        try:
            packed = pack(options, limits)
        except (Failure, OSError, RuntimeError) as error:
            raise Failure(f"cannot hand in {options.submit}: {error}") from error
        server.send(f"@submit {options.game} {len(packed)} gzip")
        await server.read_until("send")
        verdict = await upload(server, packed)
    finally:
        await server.quit()
    print_result(verdict)
    return 0 if verdict["status"] == "ready" else 1


# ---------------------------------------------------------------------------------------------
# The command line
# ---------------------------------------------------------------------------------------------

NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,30}"
# Mail puts brackets and stops around a link, and `cmd` leaves single quotes on it.
JOIN_LINK = re.compile(
    rf"\W*https?://(\[[^]]*]|[^/:]+)[^#]*#/join/(\d+|ws)/([0-9a-f]{{64}})"
    rf"(?:/({NAME})(?:/([0-9a-f]{{40}}))?)?\W*",
    re.IGNORECASE,
)
FULL_ADAPTER_FLAGS = (
    "--jobs -j --transcript --linger --log --verdict --restore --languages --completions --version"
)
NEEDS_FULL_ADAPTER = (
    "needs the full adapter, matchline-adapter. The server's site offers it if the organiser has "
    "added it, and Matchline's README says how to install it"
)
INTERRUPTED = 130


def name(text: str) -> str:
    if not re.fullmatch(NAME, text):
        raise argparse.ArgumentTypeError(
            f'"{printable(text)}" cannot be a name: use 1 to 31 letters, digits, `_`, `.` or `-`, '
            "and start with a letter or digit"
        )
    return text


def fingerprint(text: str) -> str:
    digits = text.strip().replace(":", "").lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise argparse.ArgumentTypeError("give the 64 hexadecimal digits that the server prints")
    return digits


def setting(text: str) -> str:
    pair = re.fullmatch(r"\s*([!-<>-~]+)\s*=\s*([!-~]+)\s*", text)
    if not pair:
        raise argparse.ArgumentTypeError("write KEY=VALUE, with no spaces inside the value")
    return f"{pair[1]}={pair[2]}"


def seconds(text: str) -> float:
    length = re.fullmatch(r"\s*(\d*\.?\d+)\s*(ms|s|m)\s*", text.lower())
    if not length or not float(length[1]):
        raise argparse.ArgumentTypeError(
            "give a time above zero with its unit, such as 500ms or 5s"
        )
    return float(length[1]) * {"ms": 0.001, "s": 1, "m": 60}[length[2]]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [GAME] [OPTIONS] [-- COMMAND...]",
        description=__doc__,
        epilog=f"Anything else {NEEDS_FULL_ADAPTER}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("game", nargs="?", type=name, metavar="GAME", help="pentago, tankode, mafia, or another")
    add("--join", metavar="LINK", help="save the server, and any name and token in this link")
    add("--server", metavar="HOST:PORT", help="by default the one you have joined, or localhost")
    add("--tls", action="store_true", help="use TLS on this machine too, by default on port 7443")
    add("--no-tls", action="store_true", help="send everything in the clear, even to another host")
    add("--fingerprint", type=fingerprint, metavar="SHA256", help="trust this certificate")
    add("--ca", type=Path, metavar="FILE", help="trust the authorities in this PEM file")
    add("--name", type=name, help="the name to play under; it is registered on first use")
    add("--token", help="the name's token, as the organiser gave it; it is saved")
    add("--guest", action="store_true", help="use the name without registering it, unrated")
    add("--room", type=name, metavar="NAME", help="meet whoever names the same room")
    add("--vs", type=name, metavar="NAME", help="play against house, house-random, or a player")
    add("--accept-challenges", action="store_true", help="wait for others to challenge this bot")
    add("--tournament", type=name, metavar="NAME", help="enter it, and play until it is over")
    add("--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="a setting")
    add("--games", type=int, metavar="N", help="how many matches to play")
    add("--forever", action="store_true", help="play until interrupted")
    add("--rotate", action="store_true", help="against the house, take the next seat each time")
    add("--dir", type=Path, help="run a Mafia directory bot, in place of a command")
    add("--run-timeout", type=seconds, default=5, metavar="TIME", help="for one run of that bot")
    add("--submit", type=Path, metavar="DIR", help="hand in this folder, for the server to run")
    add("--build", metavar="COMMAND", help="with --submit, a line for sh that builds the bot")
    return parser


# Each flag, and those that cannot go with it.
CONFLICTS = {
    "join": "server tls no_tls guest",
    "no_tls": "tls fingerprint ca",
    "fingerprint": "ca",
    "guest": "token",
    "tournament": "room vs guest set",
    "accept_challenges": "room vs tournament set",
    "forever": "games",
    "rotate": "room",
    "submit": "guest room vs accept_challenges tournament set games forever dir",
}


SWITCHES = "--tls --no-tls --guest --accept-challenges --forever --rotate --help"


def split_off_command(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The bot's command begins after `--`, or else at the first word after the game."""
    has_game = is_value = False
    for index, argument in enumerate(arguments):
        if argument == "--":
            return arguments[:index], arguments[index + 1 :]
        if not is_value and not argument.startswith("-"):
            if has_game:
                return arguments[:index], arguments[index:]
            has_game = True
        is_flag = argument.startswith("--") and "=" not in argument
        is_value = is_flag and not is_value and argument not in SWITCHES.split()
    return arguments, []


def read_options(arguments: list[str]) -> Options:
    parser = make_parser()
    arguments, command = split_off_command(arguments)
    for argument in arguments:
        if (flag := argument.partition("=")[0]) in FULL_ADAPTER_FLAGS.split():
            parser.error(f"{flag} {NEEDS_FULL_ADAPTER}")
    options = parser.parse_args(arguments)
    if options.no_tls and not options.server:
        parser.error("--no-tls needs --server")
    for flag, others in CONFLICTS.items():
        for other in others.split():
            if getattr(options, flag) and getattr(options, other):
                parser.error(f"--{flag} cannot be used with --{other}".replace("_", "-"))
    options.command = command
    try:
        choose_server(options)
        if options.dir and options.dir.is_dir() and not options.name:
            options.name = name(options.dir.resolve().name)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    if advice := find_misuse(options):
        parser.error(advice)
    if options.games is None and not options.forever and not options.tournament:
        options.games = 1
    return options


def choose_server(options: Options) -> None:
    options.linked_fingerprint = None
    path = config_folder() / "joined.json"
    if options.join is not None:
        link = JOIN_LINK.fullmatch(options.join)
        if not link:
            raise argparse.ArgumentTypeError(
                "that link is cut short or damaged; copy the whole of it again"
                if "#/join/" in options.join
                else "that is no link for joining, which has #/join/ in it; copy the one under "
                '"Join in" on the server\'s site, or the one that the organiser gave you'
            )
        host, port, linked_fingerprint, linked_name, token = link.groups()
        options.server = "wss://" if port == "ws" else f"{host}:{port}"
        options.tls = True
        options.linked_fingerprint = linked_fingerprint.lower()
        options.name = options.name or linked_name
        options.token = options.token or token
    elif options.server is None and (text := read_saved(path)) is not None:
        try:
            joined = json.loads(text)
            options.server, options.tls = str(joined["server"]), True
            if joined["name"] and not options.guest:
                options.name = options.name or name(joined["name"])
        except (ValueError, LookupError, TypeError) as error:
            raise Failure(
                f"cannot read {path}; run --join with your link again, or give --server"
            ) from error
    options.server = options.server or "localhost"


def find_misuse(options: Options) -> str | None:
    has_task = options.command or options.dir or options.submit
    mistakes = [
        ("://" in options.server, f"a server that is reached by its site {NEEDS_FULL_ADAPTER}"),
        (not options.game and (has_task or not (options.join or options.token)), "name the game"),
        (options.game and not has_task, "give the bot as -- COMMAND"),
        (options.dir and options.command, "give --dir or a command, and not both"),
        (options.dir and str(options.game).lower() != "mafia", "--dir is for Mafia"),
        (options.set and not (options.room or options.vs), "--set needs --room or --vs"),
        (options.rotate and not options.vs, "--rotate needs --vs"),
        (options.build and not options.submit, "--build needs --submit"),
        (options.games is not None and options.games < 1, "--games must be 1 or more"),
        (
            (options.submit or options.token) and not options.name,
            "that needs your name; give --name, or --join a link that has it",
        ),
    ]
    return next((advice for is_made, advice in mistakes if is_made), None)


def cancel_on_signals() -> None:
    """On Windows, Ctrl-C arrives as a KeyboardInterrupt, which cancels every task."""
    task = asyncio.current_task()
    if sys.platform != "win32" and task:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP):
            # Under nohup, a hangup stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)


async def run(options: Options) -> int:
    cancel_on_signals()
    dialler = Dialler(options)
    if options.join or not options.game:
        server = await dialler.open()
        try:
            await log_in(server, dialler, options)
        finally:
            await server.quit()
    if options.join:
        joined = {"server": options.server, "name": options.name}
        save(config_folder() / "joined.json", json.dumps(joined))
        say(
            f"joined {options.server} as {options.name or 'a guest'}; commands with no --server "
            "now go there"
        )
    if options.submit:
        return await hand_in(options, dialler)
    if options.game:
        with tempfile.TemporaryDirectory(prefix="matchline-") as scratch:
            await Series(options, dialler, Path(scratch, "match.json")).play()
    return 0


def main() -> int:
    if not hasattr(asyncio, "to_thread"):
        say("this needs Python 3.9 or later; https://www.python.org has it")
        return 1
    # asyncio logs each broken pipe and socket, which are all dealt with here.
    logging.getLogger("asyncio").disabled = True
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return asyncio.run(run(read_options(sys.argv[1:])))
    except (Failure, OSError) as failure:
        say(failure)
        return 1
    except (KeyboardInterrupt, asyncio.CancelledError):
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
