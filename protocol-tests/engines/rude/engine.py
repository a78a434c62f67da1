"""An engine that treats its bots as real engines do. The highest sum of bids wins.

It starts each bot through a shell, in a session of its own, with stderr mixed into stdout. It
stops them between turns, times them itself, kills those that are late or bid below zero, and
crashes on rubbish. It leaves bots and a daemon running when it exits. Its first argument names one
more habit.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

HABIT, ROUNDS, TURN_MS, SEED, EVIDENCE, *SEATS = sys.argv[1:]


class Bot:
    def __init__(self, command: str) -> None:
        self.process = subprocess.Popen(
            ["python3", command] if command.endswith(".py") else ["sh", "-c", command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self.total = 0
        self.is_in = True

    def tell(self, text: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(text.encode())

    def read_line(self) -> str:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], int(TURN_MS) / 1000)[0]:
            raise TimeoutError
        line = self.process.stdout.readline()
        if not line and HABIT == "hangs":
            time.sleep(100)
        if not line:
            raise TimeoutError if HABIT == "forgives" else EOFError
        return line.decode().rstrip("\n")

    def play_round(self) -> None:
        self.tell(" .# \n\n@map\ngo\n")
        os.killpg(self.process.pid, signal.SIGCONT)
        try:
            assert [self.read_line(), self.read_line()] == ["", "@aside"]
            bid = int(self.read_line())
        except TimeoutError:
            self.kill()
            return
        if bid < 0:
            self.kill()
            return
        self.total += bid
        os.killpg(self.process.pid, signal.SIGSTOP)

    def kill(self) -> None:
        assert self.process.stdout
        os.killpg(self.process.pid, signal.SIGKILL)
        # Waits until the keeper has seen the stub die, or the match could end first.
        self.process.stdout.read()
        self.is_in = False


def exceed_a_limit(bot: Bot) -> None:
    if HABIT == "floods-stdout":
        print("x" * (33 << 20), flush=True)
    elif HABIT == "floods-bot":
        for _ in range(65):
            bot.tell("x" * (1 << 20) + "\n")
    elif HABIT == "fills-folder":
        with Path("large").open("wb") as file:
            file.truncate(257 << 20)
    else:
        return
    time.sleep(100)


def main() -> None:
    if HABIT == "refuses":
        print("cannot read the secret map")
        sys.exit(1)
    daemon = subprocess.Popen(["sleep", "100"], start_new_session=True)
    bots = [Bot(command) for command in SEATS[1::2]]
    processes = [os.getppid(), os.getpid(), daemon.pid, *(bot.process.pid for bot in bots)]
    draft = Path(f"{EVIDENCE}.{os.getpid()}")
    draft.write_text(json.dumps({"folder": str(Path.cwd()), "processes": processes}))
    draft.rename(EVIDENCE)
    exceed_a_limit(bots[0])
    names = []
    for bot in bots:
        bot.tell("name?\n")
        try:
            names.append(bot.read_line())
        except TimeoutError:
            bot.is_in = False
    Path("named").touch()
    if HABIT == "fails-politely" and names[0] != "bidder":
        for bot in bots[1:]:
            bot.tell("bye\n")
            bot.process.wait()
        sys.exit(1)
    if HABIT == "repeats-names" and names[0] != "bidder":
        print(names[0])
        return
    for _ in range(int(ROUNDS)):
        for bot in bots:
            if bot.is_in:
                bot.play_round()
    totals = [bot.total for bot in bots]
    for bot in bots:
        if bot.is_in:
            bot.tell("bye\n")
    Path("logs").mkdir()
    if HABIT != "writes-no-replay":
        Path(f"logs/{SEED}.json").write_text(json.dumps({"players": SEATS[::2], "totals": totals}))
    print(*names, sep="\n")
    print(json.dumps({"scores": totals, "errors": [not bot.is_in for bot in bots]}))


main()
