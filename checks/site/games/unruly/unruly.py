"""Puts markup wherever a referee can write, shows very large frames, or crashes."""

import json
import sys

MARKUP = "</script><img/src=x>"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3" onload="top.document.title='ran'">
<script>top.document.title='ran'</script><image href="/must-not-be-fetched"/>
<circle cx="2" cy="1.5" r="1" style="fill:teal"/></svg>"""


def play_round(**step: object) -> None:
    print(
        json.dumps({"send": {"0": ["?"], "1": ["?"]}, "ask": {"0": {}, "1": {}}, **step}),
        flush=True,
    )
    input()


show = json.loads(input())["settings"]["show"]
if show == "crash":
    sys.exit("for the organiser alone")
if show == "large":
    for number, megabytes in enumerate([1, 1, 1, 1, 5, 1]):
        play_round(frames=[{"text": f"large {number}", "data": "x" * (megabytes << 20)}])
else:
    play_round(frames=[{"svg": SVG}], log=[MARKUP], secret=["the ace is up a sleeve"])
    play_round(log=["only a story"])
    play_round(frames=[{"text": MARKUP}, {"svg": "<svg"}, {"data": {"word": MARKUP}}])
print(
    json.dumps(
        {"end": {"scores": [1, 0], "reason": "done", "text": MARKUP, "roles": ["<b>", "card"]}}
    )
)
